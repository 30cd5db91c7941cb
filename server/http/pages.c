#include "http/pages.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "math/scalar.h"

#define CONTENT_POLICY                                                                                       \
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "           \
    "worker-src 'self' blob:; img-src 'self' data: blob:; connect-src 'self' ws: wss: https: blob: data:"

// The script says why.
#define DECODER_PATH "/basis_worker.js"
#define DECODER_POLICY "default-src 'none'; script-src 'unsafe-eval'"

static const char *const TYPES[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".wasm", "application/wasm"},
    {".json", HTTP_JSON},
    {".map", HTTP_JSON},
    {".txt", HTTP_TEXT},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".ico", "image/x-icon"},
    {".woff2", "font/woff2"},
    {".mjs", "text/javascript; charset=utf-8"},
    {".ts", HTTP_TEXT},
    {".jpeg", "image/jpeg"},
    {".webp", "image/webp"},
    {".gif", "image/gif"},
    {".glb", "model/gltf-binary"},
    {".gltf", "model/gltf+json"},
    {".ogg", "audio/ogg"},
    {".mp3", "audio/mpeg"},
    {".wav", "audio/wav"},
};

Pages pages_find(const char *name, bool may_be_framed) {
    Pages pages = {.may_be_framed = may_be_framed};
    char program[PATH_SIZE] = "";
    uv_exepath(program, &(size_t){sizeof program});
    text_append(pages.folder, sizeof pages.folder, "%s/share/grapnel/%s", dirname(dirname(program)), name);
    return pages;
}

const char *content_type_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (path_has_extension(path, TYPES[i][0])) return TYPES[i][1];
    return "application/octet-stream";
}

// Takes the file over, unless it fails.
static bool send_file(const Pages *pages, HttpRequest *request, int file, const char *type) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    char tag[64], headers[512];
    snprintf(tag, sizeof tag, "\"%lx-%lx-%lx\"", (long)status.st_size, (long)status.st_mtim.tv_sec,
             status.st_mtim.tv_nsec);
    snprintf(headers, sizeof headers, "ETag: %s\r\nContent-Security-Policy: %s%s\r\n", tag,
             strcmp(http_head(request)->path, DECODER_PATH) == 0 ? DECODER_POLICY : CONTENT_POLICY,
             pages->may_be_framed ? "" : "; frame-ancestors 'none'");
    if (strstr(http_head(request)->if_none_match, tag))
        http_reply(request, (HttpReply){304, NULL, headers, .file = file});
    else
        http_reply(request, (HttpReply){200, type, headers, {NULL, (size_t)status.st_size}, file});
    return true;
}

void pages_serve(const Pages *pages, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    if (head->method == HTTP_POST) {
        http_reply(request, (HttpReply){405, HTTP_TEXT, "Allow: GET, HEAD\r\n"});
        return;
    }
    bool is_index = strcmp(head->path, "/") == 0;
    char path[PATH_SIZE + sizeof head->path];
    snprintf(path, sizeof path, "%s%s", pages->folder, is_index ? "/index.html" : head->path);
    bool is_inside = head->path[0] == '/' && !strstr(head->path, "/.");
    int file = is_inside ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file >= 0 && send_file(pages, request, file, content_type_of(path))) return;
    if (file >= 0) close(file);
    if (is_index)
        http_reply_text(
            request, 404,
            "This Grapnel server is running, but it was built without this page.\n\n"
            "The page belongs in share/grapnel/%s, beside the server's bin folder. Building it takes\n"
            "Node, npm and clang for WebAssembly. \"./dev build\" installs those and builds it.\n",
            path_file_name(pages->folder));
    else
        http_reply_text(request, 404, "There is no such page.\n");
}
