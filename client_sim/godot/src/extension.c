// Registers GrapnelClient with Godot, from its tables, and carries Godot's calls to it.
#include <stdio.h>
#include <stdlib.h>

#include "client_node.h"
#include "help.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum { USAGE_DEFAULT = 6, USAGE_NIL_IS_VARIANT = 1 << 17, NOTIFICATION_POSTINITIALIZE = 0 };

// A property's two methods come to the same dispatch as the rest.
typedef struct {
    Method method; // first, so that its pointer is also this one. It has nothing to run
    PropertyName property;
    char name[32];
} Accessor;

static GDExtensionClassLibraryPtr library;
static GDExtensionInterfaceGetProcAddress find_function;
static Accessor setters[PROPERTY_COUNT], getters[PROPERTY_COUNT];

static void *name_of(const char *text) {
    return raw_of(of_name(text));
}

static const Variant *zero_of(VariantType type) {
    return type == TYPE(VARIANT_MAX) ? of_nothing() : of_empty(type);
}

// ---- Calls

static int count_of(const Argument *arguments) {
    int count = 0;
    while (arguments[count].name)
        count++;
    return count;
}

static const Variant *run(const Method *method, ClientNode *node, const Variant *const *arguments) {
    const Variant *result = NULL;
    if (!method->run) {
        Variant *value = &node->properties[((const Accessor *)method)->property];
        if (method->arguments[0].name)
            assign(value, arguments[0]);
        else
            result = value;
    } else if (node->client || method->needs_no_client) {
        result = method->run(node, arguments);
    }
    return result ? result : zero_of(method->result);
}

// Gives each argument the very type that is declared. False, with the error set, if it cannot.
static bool take_arguments(const Method *method, const GDExtensionConstVariantPtr *given, int count,
                           const Variant **arguments, GDExtensionCallError *error) {
    int wanted = count_of(method->arguments);
    *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, wanted};
    if (count > wanted) return false;
    error->error = GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS;
    if (count < wanted && !method->arguments[count].is_optional) return false;
    for (int i = 0; i < wanted; i++) {
        VariantType type = method->arguments[i].type;
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
        if (i < count && !godot.variant_can_convert_strict(godot.variant_get_type(given[i]), type))
            return false;
        arguments[i] = i < count ? construct(type, given[i], NULL) : zero_of(type);
    }
    error->error = GDEXTENSION_CALL_OK;
    return true;
}

static void call_with_variants(void *method, void *node, const GDExtensionConstVariantPtr *given,
                               GDExtensionInt count, void *result, GDExtensionCallError *error) {
    Scope scope = scope_begin();
    const Variant *arguments[ARGUMENTS_MAX] = {0};
    if (take_arguments(method, given, (int)count, arguments, error))
        assign(result, run(method, node, arguments));
    scope_end(scope);
}

// Typed scripts pass each type's own bytes.
static void call_with_types(void *context, void *node, const GDExtensionConstTypePtr *given, void *out) {
    const Method *method = context;
    Scope scope = scope_begin();
    const Variant *arguments[ARGUMENTS_MAX] = {0};
    for (int i = 0; method->arguments[i].name; i++)
        arguments[i] = of_raw(method->arguments[i].type, given[i]);
    const Variant *result = run(method, node, arguments);
    if (method->result == TYPE(VARIANT_MAX)) {
        assign(out, result);
    } else if (method->result != TYPE(NIL)) {
        GDExtensionPtrDestructor destroy = godot.variant_get_ptr_destructor(method->result);
        if (destroy) destroy(out);
        godot.get_variant_to_type_constructor(method->result)(out, (Variant *)result);
    }
    scope_end(scope);
}

static void notify(void *node, int32_t what, GDExtensionBool is_reversed) {
    (void)is_reversed;
    Scope scope = scope_begin();
    node_notify(node, what);
    scope_end(scope);
}

// ---- Instances

// Also after the editor has reloaded the library, when Godot sets the properties again.
static void *attach(void *context, GDExtensionObjectPtr object) {
    (void)context;
    ClientNode *node = calloc(1, sizeof *node);
    if (!node) abort();
    Scope scope = scope_begin();
    node->told_state = GN_STATE_CLOSED;
    assign(&node->object, of_raw(TYPE(OBJECT), &object));
    assign(&node->status_text, of_text(""));
    for (int i = 0; i < PROPERTY_COUNT; i++)
        assign(&node->properties[i], of_empty(PROPERTIES[i].type));
    scope_end(scope);
    return node;
}

static GDExtensionObjectPtr create(void *context, GDExtensionBool must_notify) {
    Scope scope = scope_begin();
    GDExtensionObjectPtr object = godot.classdb_construct_object2(name_of("Node"));
    ClientNode *node = attach(context, object);
    godot.object_set_instance(object, name_of(CLASS_NAME), node);
    if (must_notify) CALL(&node->object, "notification", of_int(NOTIFICATION_POSTINITIALIZE));
    scope_end(scope);
    return object;
}

static void destroy_node(void *context, void *instance) {
    (void)context;
    ClientNode *node = instance;
    node_release(node);
    for (int i = 0; i < PROPERTY_COUNT; i++)
        godot.variant_destroy(&node->properties[i]);
    godot.variant_destroy(&node->status_text);
    free(node);
}

// ---- Registering

static GDExtensionPropertyInfo describe(const char *name, VariantType type) {
    bool is_any = type == TYPE(VARIANT_MAX);
    return (GDExtensionPropertyInfo){is_any ? TYPE(NIL) : type,
                                     name_of(name),
                                     name_of(""),
                                     0,
                                     raw_of(of_text("")),
                                     USAGE_DEFAULT | (is_any ? USAGE_NIL_IS_VARIANT : 0)};
}

static uint32_t describe_all(const Argument *arguments, GDExtensionPropertyInfo *infos) {
    for (int i = 0; arguments[i].name; i++)
        infos[i] = describe(arguments[i].name, arguments[i].type);
    return (uint32_t)count_of(arguments);
}

static void register_method(const Method *method) {
    GDExtensionPropertyInfo result = describe("", method->result), arguments[ARGUMENTS_MAX];
    GDExtensionVariantPtr defaults[ARGUMENTS_MAX];
    GDExtensionClassMethodInfo info = {
        .name = name_of(method->name),
        .method_userdata = (void *)method,
        .call_func = call_with_variants,
        .ptrcall_func = call_with_types,
        .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
        .has_return_value = method->result != TYPE(NIL),
        .return_value_info = &result,
        .argument_count = describe_all(method->arguments, arguments),
        .arguments_info = arguments,
        .arguments_metadata = (GDExtensionClassMethodArgumentMetadata[ARGUMENTS_MAX]){0},
        .default_arguments = defaults,
    };
    for (const Argument *argument = method->arguments; argument->name; argument++)
        if (argument->is_optional) defaults[info.default_argument_count++] = of_empty(argument->type);
    godot.classdb_register_extension_class_method(library, name_of(CLASS_NAME), &info);
}

static void register_property(PropertyName name) {
    const Property *property = &PROPERTIES[name];
    Accessor *setter = &setters[name], *getter = &getters[name];
    *setter = (Accessor){{setter->name, NULL, TYPE(NIL), {{"value", property->type}}}, name};
    *getter = (Accessor){{getter->name, NULL, property->type}, name};
    snprintf(setter->name, sizeof setter->name, "set_%s", property->name);
    snprintf(getter->name, sizeof getter->name, "get_%s", property->name);
    register_method(&setter->method);
    register_method(&getter->method);
    GDExtensionPropertyInfo info = describe(property->name, property->type);
    if (property->is_secret) info.usage = 0;
    godot.classdb_register_extension_class_property(library, name_of(CLASS_NAME), &info,
                                                    name_of(setter->name), name_of(getter->name));
}

static void register_class(void) {
    GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                          .notification_func = notify,
                                          .create_instance_func = create,
                                          .recreate_instance_func = attach,
                                          .free_instance_func = destroy_node};
    void *class_name = name_of(CLASS_NAME);
    godot.classdb_register_extension_class5(library, class_name, name_of("Node"), &info);
    for (const Method *method = NODE_METHODS; method->name; method++)
        register_method(method);
    for (const Method *method = VIEW_METHODS; method->name; method++)
        register_method(method);
    for (PropertyName name = 0; name < PROPERTY_COUNT; name++)
        register_property(name);
    for (const Signal *signal = SIGNALS; signal->name; signal++) {
        GDExtensionPropertyInfo arguments[ARGUMENTS_MAX];
        godot.classdb_register_extension_class_signal(library, class_name, name_of(signal->name), arguments,
                                                      describe_all(signal->arguments, arguments));
    }
    for (int i = 0; STATE_NAMES[i]; i++)
        godot.classdb_register_extension_class_integer_constant(library, class_name, name_of("State"),
                                                                name_of(STATE_NAMES[i]), i, false);
}

// Only the editor has this function.
static void register_help(void) {
    void (*load)(const char *) =
        (void (*)(const char *))(void (*)(void))find_function("editor_help_load_xml_from_utf8_chars");
    char *xml = help_create();
    if (load && xml) load(xml);
    free(xml);
}

static void initialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    Scope scope = scope_begin();
    if (level == GDEXTENSION_INITIALIZATION_SCENE) register_class();
    if (level == GDEXTENSION_INITIALIZATION_EDITOR) register_help();
    scope_end(scope);
}

static void deinitialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    Scope scope = scope_begin();
    godot.classdb_unregister_extension_class(library, name_of(CLASS_NAME));
    scope_end(scope);
}

EXPORTED GDExtensionBool grapnel_godot_init(GDExtensionInterfaceGetProcAddress find,
                                            GDExtensionClassLibraryPtr own,
                                            GDExtensionInitialization *initialization);

GDExtensionBool grapnel_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr own,
                                   GDExtensionInitialization *initialization) {
    library = own;
    find_function = find;
    *initialization =
        (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return godot_find_functions(find);
}
