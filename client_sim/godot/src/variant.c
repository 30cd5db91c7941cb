#include "variant.h"

#include <stdlib.h>

Godot godot;

typedef struct Temporary {
    struct Temporary *older;
    Variant variant;
} Temporary;

static _Thread_local Temporary *newest;

bool godot_find_functions(GDExtensionInterfaceGetProcAddress find) {
#define FIND_FUNCTION(type, name) &&(godot.name = (GDExtensionInterface##type)(void (*)(void))find(#name))
    return true GODOT_FUNCTIONS(FIND_FUNCTION);
}

Scope scope_begin(void) {
    return newest;
}

void scope_end(Scope scope) {
    while (newest != scope) {
        Temporary *ended = newest;
        newest = ended->older;
        godot.variant_destroy(&ended->variant);
        free(ended);
    }
}

Variant *of_nothing(void) {
    Temporary *temporary = malloc(sizeof *temporary);
    if (!temporary) abort(); // as Godot would
    *temporary = (Temporary){newest};
    return &(newest = temporary)->variant;
}

Variant *of_empty(VariantType type) {
    Variant *made = of_nothing();
    godot.variant_construct(type, made, NULL, 0, &(GDExtensionCallError){0});
    return made;
}

Variant *of_raw(VariantType type, const void *value) {
    Variant *made = of_nothing();
    godot.get_variant_from_type_constructor(type)(made, (void *)value);
    return made;
}

Variant *of_bool(bool value) {
    return of_raw(TYPE(BOOL), &(GDExtensionBool){value});
}

Variant *of_int(int64_t value) {
    return of_raw(TYPE(INT), &value);
}

Variant *of_float(double value) {
    return of_raw(TYPE(FLOAT), &value);
}

static Variant *of_string(VariantType type, void (*make)(void *, const char *), const char *text) {
    void *string;
    make(&string, text ? text : "");
    Variant *made = of_raw(type, &string);
    godot.variant_get_ptr_destructor(type)(&string);
    return made;
}

Variant *of_text(const char *text) {
    return of_string(TYPE(STRING), godot.string_new_with_utf8_chars, text);
}

Variant *of_name(const char *text) {
    return of_string(TYPE(STRING_NAME), godot.string_name_new_with_utf8_chars, text);
}

Variant *of_vector(gn_vec3 v) {
    return of_raw(TYPE(VECTOR3), (float[]){(float)v.x, (float)v.y, (float)v.z});
}

Variant *construct(VariantType type, const Variant *first, const Variant *second) {
    Variant *made = of_nothing();
    godot.variant_construct(type, made, (const void *[]){first, second}, second ? 2 : 1,
                            &(GDExtensionCallError){0});
    return made;
}

Variant *of_transform(gn_vec3 position, gn_quat q) {
    Variant *rotation = of_raw(TYPE(QUATERNION), (float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w});
    return construct(TYPE(TRANSFORM3D), construct(TYPE(BASIS), rotation, NULL), of_vector(position));
}

Variant *of_singleton(const char *name) {
    GDExtensionObjectPtr object = godot.global_get_singleton(raw_of(of_name(name)));
    return of_raw(TYPE(OBJECT), &object);
}

void *raw_of(const Variant *variant) {
    return godot.variant_get_ptr_internal_getter(godot.variant_get_type(variant))((Variant *)variant);
}

static void *convert(VariantType type, const Variant *variant, void *out) {
    godot.get_variant_to_type_constructor(type)(out, (Variant *)variant);
    return out;
}

bool as_bool(const Variant *variant) {
    return *(GDExtensionBool *)convert(TYPE(BOOL), variant, &(GDExtensionBool){0});
}

int64_t as_int(const Variant *variant) {
    return *(int64_t *)convert(TYPE(INT), variant, &(int64_t){0});
}

double as_float(const Variant *variant) {
    return *(double *)convert(TYPE(FLOAT), variant, &(double){0});
}

gn_vec3 as_vector(const Variant *variant) {
    const float *v = convert(TYPE(VECTOR3), variant, (float[3]){0});
    return (gn_vec3){v[0], v[1], v[2]};
}

const char *as_text(const Variant *variant) {
    Variant *bytes = CALL(construct(TYPE(STRING), variant, NULL), "to_utf8_buffer");
    CALL(bytes, "append", of_int(0));
    return (const char *)as_bytes(bytes, &(size_t){0});
}

const uint8_t *as_bytes(const Variant *packed, size_t *size) {
    *size = (size_t)as_int(CALL(packed, "size"));
    return *size ? godot.packed_byte_array_operator_index_const(raw_of(packed), 0) : NULL;
}

Variant *call_with(const Variant *self, const char *method, const Variant *const *arguments) {
    int count = 0;
    while (arguments[count])
        count++;
    Variant *result = of_nothing();
    godot.variant_call((Variant *)self, raw_of(of_name(method)), (const void *const *)arguments, count,
                       result, &(GDExtensionCallError){0});
    return result;
}

void put(Variant *dictionary, const char *key, const Variant *value) {
    godot.variant_set_keyed(dictionary, of_name(key), value, &(GDExtensionBool){0});
}

void assign(Variant *kept, const Variant *value) {
    godot.variant_destroy(kept);
    godot.variant_new_copy(kept, value);
}
