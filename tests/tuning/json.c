/* The library's JSON reader, against Jansson. */
#include "tuning/json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

static bool are_alike(const struct json *ours, const json_t *theirs)
{
    size_t count = 0;
    FOR_JSON (item, ours) {
        const json_t *other =
            item->key ? json_object_get(theirs, item->key) : json_array_get(theirs, count);
        count++;
        if (!other || !are_alike(item, other))
            return false;
    }
    switch (ours->kind) {
    case JSON_A_NUMBER:
        return json_is_number(theirs) && ours->number == json_number_value(theirs);
    case JSON_A_STRING:
        return json_is_string(theirs) && strcmp(ours->string, json_string_value(theirs)) == 0;
    case JSON_A_LIST:
        return json_is_array(theirs) && count == json_array_size(theirs);
    case JSON_AN_OBJECT:
        return json_is_object(theirs) && count == json_object_size(theirs);
    default:
        return json_is_boolean(theirs) || json_is_null(theirs);
    }
}

static bool both_read(const char *text)
{
    struct json_document document;
    json_error_t error;
    json_t *theirs = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    bool read = json_read_text(&document, text);
    describe_case("%s", text);
    if (theirs || json_error_code(&error) != json_error_numeric_overflow) /* here it is infinite */
        expect(read ? theirs && are_alike(document.root, theirs) : !theirs && document.cause[0]);
    json_document_free(&document);
    json_decref(theirs);
    return read;
}

static void damaged_texts_are_read_or_refused_as_jansson_does(void **state)
{
    (void)state;
    static const char whole[] =
        "{\"a\": [0, -1.5e+2, 30E-1, true, false, null, [], {}],\r\n\t\"b\": {\"a\": "
        "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\", \"e\": \"\\u0041\\u00e9\\u20ac\\ud83d\\ude00\"}}";
    static const char letters[] = "{}[]\",:\\/ \n.+-eE01d8cuabx";
    int read = 0;
    expect(both_read(whole));
    for (int round = 0; round < repeats(100000); round++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (int64_t changes = random_between(1, 2); changes > 0; changes--)
            text[random_between(0, sizeof whole - 2)] =
                letters[random_between(0, sizeof letters - 1)];
        read += both_read(text);
    }
    expect(read > repeats(100000) / 50);
}

static void expect_refusal(const char *text, const char *cause)
{
    struct json_document document;
    expect(!json_read_text(&document, text) && !document.root);
    assert_string_equal(document.cause, cause);
    json_document_free(&document);
}

static void a_refusal_gives_the_line_and_the_limit(void **state)
{
    (void)state;
    static char text[1 << 16];
    expect_refusal("\xef\xbb\xbf{\"a\": 1,\n\n\"a\": 2}", "line 3: a key is repeated");
    expect_refusal(memset(text, '[', sizeof text - 1), "line 1: values are nested over 32 deep");
    for (size_t i = 1; i < sizeof text - 1; i++)
        text[i] = i % 2 ? '0' : ',';
    expect_refusal(text, "line 1: a list or an object has over 1024 values");

    struct json_document document;
    expect(!json_read_file(&document, "/dev/zero"));
    assert_string_equal(document.cause, "it is over the limit of 1 MiB");
    json_document_free(&document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_texts_are_read_or_refused_as_jansson_does),
        cmocka_unit_test(a_refusal_gives_the_line_and_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
