#include "simulation/command.h"

#include "simulation/simulation.h"
#include "world/frame.h"

static bool note_added(Command *command, const void *added) {
    const Entity *entity = added;
    if (entity && !command->subject) command->subject = entity->id;
    return entity && entity->id == command->subject;
}

static void remove_entity(World *world, Entity *entity) {
    const EntityKind *kind = world_kind_of(world, entity);
    world_remove(world, entity);
    if (kind->removed) kind->removed(world, entity);
}

static bool set_field(const World *world, Entity *entity, const Command *command) {
    const Layout *layout = world->pools[id_kind(entity->id)].layout;
    if (command->field.index >= layout->count) return false;
    const Field *field = &layout->fields[command->field.index];
    if (field_value_count(field) > COMMAND_VALUES_MAX || !field_set(field, entity, command->field.values))
        return false;
    if (entity->asleep) field_snap(field, entity);
    world_stir(world, entity);
    return true;
}

static bool give_order(World *world, Entity *subject, const Command *command) {
    const Ruleset *ruleset = world->ruleset;
    const Mechanic *mechanic =
        command->mechanic < ruleset->mechanic_count ? ruleset->mechanics[command->mechanic].mechanic : NULL;
    return mechanic && mechanic->obey && mechanic->obey(world, subject, &command->order);
}

static void push(const World *world, Entity *entity, Vec3 change) {
    Vec3 velocity = vec3_add(entity_relative_velocity(world, entity), change);
    entity_set_relative_velocity(world, entity, vec3_limit(velocity, PUSH_SPEED_MAX));
}

static bool apply_to_player(World *world, Player *player, const Command *command) {
    switch (command->type) {
    case COMMAND_TELEPORT: player_teleport(world, player, &command->placement); return true;
    case COMMAND_PUSH: push(world, &player->entity, command->push); return true;
    case COMMAND_RESPAWN: player_respawn(world, player); return true;
    case COMMAND_TUNE_PLAYER: player_set_tuning(world, player, &command->player_tuning); return true;
    default: return false;
    }
}

bool command_apply(World *world, Command *command) {
    Entity *subject = world_find(world, command->subject);
    world->targets.built = false;
    switch (command->type) {
    case COMMAND_ADD_PLAYER: return note_added(command, world_add_player(world));
    case COMMAND_PLACE: return note_added(command, world_place(world, &command->placement));
    case COMMAND_SET_TUNING: tuning_copy(&world->tuning, command->tuning); return true;
    case COMMAND_SET_FIELD: return subject && set_field(world, subject, command);
    case COMMAND_ORDER: return give_order(world, subject, command);
    case COMMAND_VERDICT: return true;
    case COMMAND_HURT:
        if (subject)
            world_hurt(world, subject,
                       (Wound){command->hurt.damage, command->hurt.weapon, command->hurt.attacker});
        return subject != NULL;
    case COMMAND_REMOVE:
        if (subject) remove_entity(world, subject);
        return subject != NULL;
    default:
        return subject && id_kind(subject->id) == KIND_PLAYER &&
               apply_to_player(world, (Player *)subject, command);
    }
}
