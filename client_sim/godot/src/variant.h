// Godot's values, from C. Each one that is made here lasts until the scope that it was made in ends, so no
// caller frees any. Methods are called by name, which needs none of the hashes that change with Godot.
#pragma once

#include <gdextension_interface.h>
#include <stdbool.h>

#include "grapnel.h"

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

// As in a Godot of single precision. Zeroed, it is null.
typedef struct {
    uint64_t opaque[3];
} Variant;

typedef GDExtensionVariantType VariantType;

#define GODOT_FUNCTIONS(X)                                                                                   \
    X(VariantNewCopy, variant_new_copy)                                                                      \
    X(VariantDestroy, variant_destroy)                                                                       \
    X(VariantCall, variant_call)                                                                             \
    X(VariantConstruct, variant_construct)                                                                   \
    X(VariantSetKeyed, variant_set_keyed)                                                                    \
    X(VariantGetTypeName, variant_get_type_name)                                                             \
    X(VariantGetType, variant_get_type)                                                                      \
    X(VariantCanConvertStrict, variant_can_convert_strict)                                                   \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                   \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                         \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                      \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                          \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                    \
    X(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                                           \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                             \
    X(PackedVector3ArrayOperatorIndex, packed_vector3_array_operator_index)                                  \
    X(GlobalGetSingleton, global_get_singleton)                                                              \
    X(ObjectSetInstance, object_set_instance)                                                                \
    X(ClassdbConstructObject2, classdb_construct_object2)                                                    \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                                     \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                          \
    X(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)                      \
    X(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)                          \
    X(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant)       \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)

#define DECLARE_FUNCTION(type, name) GDExtensionInterface##type name;

typedef struct {
    GODOT_FUNCTIONS(DECLARE_FUNCTION)
} Godot;

extern Godot godot;

// False if this Godot lacks one.
bool godot_find_functions(GDExtensionInterfaceGetProcAddress find);

typedef struct Temporary *Scope;
Scope scope_begin(void);
void scope_end(Scope scope);

Variant *of_nothing(void);
Variant *of_empty(VariantType type);
// From the type's own bytes, such as three floats for a Vector3.
Variant *of_raw(VariantType type, const void *value);
Variant *of_bool(bool value);
Variant *of_int(int64_t value);
Variant *of_float(double value);
Variant *of_text(const char *text);
Variant *of_name(const char *text);
Variant *of_vector(gn_vec3 v);
Variant *of_transform(gn_vec3 position, gn_quat q);
Variant *of_singleton(const char *name);
// By one of the type's constructors. `second` may be NULL.
Variant *construct(VariantType type, const Variant *first, const Variant *second);

// The type's own bytes, inside it.
void *raw_of(const Variant *variant);
bool as_bool(const Variant *variant);
int64_t as_int(const Variant *variant);
double as_float(const Variant *variant);
gn_vec3 as_vector(const Variant *variant);
const char *as_text(const Variant *variant);
// NULL if it is empty.
const uint8_t *as_bytes(const Variant *packed, size_t *size);

// The arguments end with NULL.
Variant *call_with(const Variant *self, const char *method, const Variant *const *arguments);
#define CALL(self, ...) CALL_ENDED(self, __VA_ARGS__, NULL)
#define CALL_ENDED(self, method, ...) call_with(self, method, (const Variant *const[]){__VA_ARGS__})

void put(Variant *dictionary, const char *key, const Variant *value);
// Into one that outlasts the scope.
void assign(Variant *kept, const Variant *value);
