#include "base/options.h"

#include <string.h>

#include "base/text.h"

enum { HELP_COLUMN = 26, LINE_WIDTH = 100 };

// Continues a line that has reached `column`, and indents the lines that follow.
static void print_wrapped(FILE *out, const char *text, int column, int indent) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        int gap = column < indent ? indent - column : column > 0;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length + strspn(text + length, " ");
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const Option *option) {
    int column = fprintf(out, "  --%s", option->name);
    if (option->type != OPTION_SWITCH)
        column += fprintf(out, " %s", option->placeholder ? option->placeholder : "VALUE");
    if (column + 2 > HELP_COLUMN) {
        fputc('\n', out);
        column = 0;
    }
    char notes[600] = "", line[1200] = "";
    if (option->type == OPTION_INTEGER || option->type == OPTION_NUMBER)
        text_append(notes, sizeof notes, "%.15g to %.15g", option->min, option->max);
    if (option->type == OPTION_CHOICE)
        text_append(notes, sizeof notes, "%s", names_list(option->choices).text);
    if (option->initial && *option->initial && option->type != OPTION_SWITCH)
        text_append(notes, sizeof notes, "%sdefault %s", *notes ? "; " : "", option->initial);
    text_append(line, sizeof line, "%s", option->help);
    if (*notes) text_append(line, sizeof line, " (%s)", notes);
    print_wrapped(out, line, column, HELP_COLUMN);
}

void options_print_help(const Program *program, FILE *out) {
    const char *form = program->usage ? program->usage : "[OPTIONS]";
    for (const char *lead = "Usage:"; *form; lead = "      ") {
        int length = (int)strcspn(form, "\n");
        fprintf(out, "%s %s %.*s\n", lead, program->name, length, form);
        form += length + (form[length] == '\n');
    }
    fprintf(out, "\n%s\n\nOptions:\n", program->summary);
    for (const Option *option = program->options; option->name; option++)
        print_option(out, option);
    print_option(out, &(Option){.name = "help", .help = "print this help"});
    print_option(out, &(Option){.name = "version", .help = "print the version"});
    if (program->variable_prefix)
        fprintf(out, "\nA setting such as --some-name is also the variable %sSOME_NAME%s.\n%s\n",
                program->variable_prefix, program->config_option ? " and the config key some_name" : "",
                program->config_option ? "Flags beat variables, which beat the file."
                                       : "Flags beat variables.");
    if (program->epilogue) fprintf(out, "\n%s\n", program->epilogue);
}
