#include "script/key_names.h"

#include <string.h>

#include "math/scalar.h"
#include "text/names.h"

bool is_key_name(const char *key) {
    static const char *const NAMED[] = {"Space",
                                        "ShiftLeft",
                                        "ShiftRight",
                                        "ControlLeft",
                                        "ControlRight",
                                        "AltLeft",
                                        "AltRight",
                                        "Tab",
                                        "CapsLock",
                                        "Enter",
                                        "Backspace",
                                        "ArrowUp",
                                        "ArrowDown",
                                        "ArrowLeft",
                                        "ArrowRight",
                                        "Backquote",
                                        "Minus",
                                        "Equal",
                                        "BracketLeft",
                                        "BracketRight",
                                        "Backslash",
                                        "Semicolon",
                                        "Quote",
                                        "Comma",
                                        "Period",
                                        "Slash",
                                        "Insert",
                                        "Delete",
                                        "Home",
                                        "End",
                                        "PageUp",
                                        "PageDown",
                                        "F10",
                                        "F11",
                                        "F12",
                                        "NumpadAdd",
                                        "NumpadSubtract",
                                        "NumpadMultiply",
                                        "NumpadDivide",
                                        "NumpadDecimal",
                                        "NumpadEnter",
                                        "IntlBackslash",
                                        NULL};

    static const struct {
        const char *stem;
        char first, last;
    } RUNS[] = {
        {"Key", 'A', 'Z'}, {"Digit", '0', '9'}, {"Numpad", '0', '9'}, {"F", '1', '9'}, {"Mouse", '0', '4'}};

    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        size_t stem = strlen(RUNS[i].stem);
        if (strlen(key) == stem + 1 && strncmp(key, RUNS[i].stem, stem) == 0 && key[stem] >= RUNS[i].first &&
            key[stem] <= RUNS[i].last)
            return true;
    }
    return names_find(NAMED, key) >= 0;
}
