#include "admin/cli/api_client.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/admin_files.h"
#include "base/text.h"
#include "store/data_dir.h"

#define SERVICE_DATA_DIR "/var/lib/grapnel"

enum { CONNECT_SECONDS = 5, ANSWER_SECONDS = 300, LINE_SIZE = 300 }; // a big level takes a while to load

typedef struct {
    char address[LINE_SIZE], token[KEY_TEXT_SIZE], folder[PATH_SIZE];
} Target;

static bool read_address(Target *target) {
    char path[PATH_SIZE + sizeof ADMIN_ADDRESS_FILE];
    snprintf(path, sizeof path, "%s/" ADMIN_ADDRESS_FILE, target->folder);
    Bytes bytes;
    if (!file_read(path, MEBIBYTE, &bytes, &(Error){0})) return false;
    snprintf(target->address, LINE_SIZE, "%.*s", (int)strcspn(bytes.data, "\r\n"), bytes.data);
    bytes_free(&bytes);
    return true;
}

static bool holds(const char *folder, const char *name) {
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

// The packaged service's folder stands in when this user has no server running, unless they have set where to
// look.
static bool find_folder(char folder[PATH_SIZE]) {
    bool has_own = data_dir_default(folder);
    if (has_own && (getenv("XDG_STATE_HOME") || holds(folder, ADMIN_ADDRESS_FILE))) return true;
    bool has_token = has_own && holds(folder, ADMIN_TOKEN_FILE);
    if (!holds(SERVICE_DATA_DIR, has_token ? ADMIN_ADDRESS_FILE : "")) return has_own;
    snprintf(folder, PATH_SIZE, SERVICE_DATA_DIR);
    return true;
}

bool find_data_dir(Command *command, char folder[PATH_SIZE]) {
    if (command->data_dir) snprintf(folder, PATH_SIZE, "%s", command->data_dir);
    return command->data_dir || find_folder(folder) ||
           FAIL(&command->error, "there is no home folder. Give the server's data folder with --data-dir");
}

static bool find_target(Command *command, Target *target) {
    Error *error = &command->error;
    if (!find_data_dir(command, target->folder)) return false;
    uint8_t token[KEY_BYTES];
    bool never_started = !holds(target->folder, ADMIN_TOKEN_FILE) && errno == ENOENT;
    if (!secret_read(target->folder, ADMIN_TOKEN_FILE, token, error))
        return FAIL(error, "%s. %s, or give its data folder with --data-dir", error->message,
                    never_started ? "No server has started there: start it"
                                  : "Run this with sudo or as the server's user");
    key_to_text(token, target->token);
    // Whatever has the usual port may be another server, or a stranger who must not see the token.
    if (!command->admin_host && command->admin_port <= 0)
        return read_address(target) || FAIL(error,
                                            "no server is running with its data in %s and its admin port on. "
                                            "Start it, or name another with --data-dir or --admin-port",
                                            target->folder);
    snprintf(target->address, LINE_SIZE, "%s:%d", command->admin_host ? command->admin_host : "127.0.0.1",
             command->admin_port > 0 ? command->admin_port : ADMIN_PORT_DEFAULT);
    return true;
}

static CURLcode exchange(const Target *target, const char *route, const Bytes *body, Bytes *answer,
                         long *status) {
    char url[2 * LINE_SIZE];
    snprintf(url, sizeof url, "http://%s/api/%s", target->address, route);
    CURL *curl = curl_easy_init();
    FILE *out = open_memstream(&answer->data, &answer->size);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    CURLcode result = CURLE_OUT_OF_MEMORY;
    if (curl && out) {
        curl_easy_setopt(curl, CURLOPT_URL, url);
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*"); // a proxy would see the token
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, target->token);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
        curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)(body ? ANSWER_SECONDS : 3 * CONNECT_SECONDS));
        curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)JSON_FILE_SIZE_MAX);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, out);
        if (body) curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)body->size);
        if (body) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->data);
        result = curl_easy_perform(curl);
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    }
    if (out) fclose(out);
    curl_slist_free_all(headers);
    curl_easy_cleanup(curl);
    return result;
}

static void forget_answer(Command *command) {
    json_free(command->answer);
    command->answer = (Json){0};
    bytes_free(&command->answer_text);
}

void api_forget(Command *command) {
    forget_answer(command);
    if (command->request.out) fclose(command->request.out);
    bytes_free(&command->request_text);
}

static int api_post_text(Command *command, const char *route, const Bytes *text) {
    Target target;
    if (!find_target(command, &target)) return EXIT_FAILURE;
    forget_answer(command);
    long status = 0;
    CURLcode result = exchange(&target, route, text, &command->answer_text, &status);
    if (result == CURLE_COULDNT_CONNECT)
        return COMMAND_FAIL(
            command, EXIT_FAILURE,
            "nothing listens at %s. Is the server running, with its admin port on and its data in %s?",
            target.address, target.folder);
    if (result != CURLE_OK)
        return COMMAND_FAIL(command, EXIT_FAILURE, "%s: %s", target.address, curl_easy_strerror(result));
    command->answer = json_read_text("the answer", command->answer_text.data, &command->error);
    if (!json_is_object(command->answer))
        return COMMAND_FAIL(command, EXIT_FAILURE,
                            "%s is not a Grapnel server's admin port (HTTP status %ld)", target.address,
                            status);
    if (status == 401)
        return COMMAND_FAIL(
            command, EXIT_FAILURE,
            "the server at %s refuses the token in %s. Give its own data folder with --data-dir",
            target.address, target.folder);
    if (status == 200) {
        const char *warning = text_of(command->answer, "warning");
        if (*warning) fprintf(stderr, "grapnel-admin: warning: %s\n", warning);
        return EXIT_SUCCESS;
    }
    return COMMAND_FAIL(command, status == 400 ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s",
                        text_of(command->answer, "error"));
}

// The server's messages call what it was sent "body".
static void replace_prefix(Error *error, const char *prefix, const char *replacement) {
    if (strncmp(error->message, prefix, strlen(prefix)) == 0)
        error_set(error, "%s%s", replacement, error->message + strlen(prefix));
}

int api_post_file(Command *command, const char *route, const char *path, size_t size_max) {
    Bytes text;
    if (!file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, size_max, &text, &command->error))
        return EXIT_BAD_INPUT;
    int status = api_post_text(command, route, &text);
    bytes_free(&text);
    if (status == EXIT_BAD_INPUT) replace_prefix(&command->error, "body", path);
    return status;
}

int api_get(Command *command, const char *route) {
    return api_post_text(command, route, NULL);
}

JsonWriter *api_begin(Command *command) {
    command->request.out = open_memstream(&command->request_text.data, &command->request_text.size);
    if (!command->request.out) abort();
    json_open_object(&command->request, NULL);
    return &command->request;
}

int api_post(Command *command, const char *route) {
    json_close_object(&command->request);
    fflush(command->request.out);
    int status = api_post_text(command, route, &command->request_text);
    if (status == EXIT_BAD_INPUT) replace_prefix(&command->error, "body:1: ", ""); // which the user never saw
    return status;
}

int api_report(const Command *command, const char *format, ...) {
    Error line; // which escapes whatever a player may have written
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&line, format, arguments);
    va_end(arguments);
    if (command->json)
        fputs(command->answer_text.data, stdout);
    else
        puts(line.message);
    return EXIT_SUCCESS;
}

const char *text_of(Json object, const char *key) {
    return json_text(json_get(object, key), "");
}

double number_of(Json object, const char *key) {
    return json_number(json_get(object, key), -INFINITY, INFINITY, 0);
}

int put_duration(Command *command) {
    static const char UNITS[] = "smhd";
    static const double UNIT_SECONDS[] = {1, 60, 3600, 86400};
    const char *cursor = command->duration;
    if (!cursor) return EXIT_SUCCESS;
    double count;
    const char *unit =
        text_read_number(&cursor, &count) && strlen(cursor) == 1 ? strchr(UNITS, *cursor) : NULL;
    if (!unit || count <= 0)
        return COMMAND_FAIL(command, EXIT_BAD_INPUT,
                            "--for: expected a time such as 90s, 30m, 12h or 7d, found \"%.60s\"",
                            command->duration);
    json_put_number(&command->request, "seconds", ceil(count * UNIT_SECONDS[unit - UNITS]));
    return EXIT_SUCCESS;
}
