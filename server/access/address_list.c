#include "access/address_list.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "store/bans.h"

#define SEPARATORS ", "

bool address_list_parse(AddressList *list, const char *text, const char *setting, Error *error) {
    list->count = 0;
    for (size_t length; text && *(text += strspn(text, SEPARATORS)); text += length) {
        length = strcspn(text, SEPARATORS);
        char item[64];
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        Ban range;
        if (!ban_set_address(&range, item))
            return FAIL(error, "%s: \"%s\" is not an IPv4 address, or a range such as 10.0.0.0/8", setting,
                        item);
        if (list->count == ADDRESS_LIST_MAX)
            return FAIL(error, "%s may hold at most %d addresses or ranges", setting, ADDRESS_LIST_MAX);
        list->ranges[list->count].ip = htonl(range.network);
        list->ranges[list->count++].mask = htonl(prefix_mask(range.prefix_bits));
    }
    return true;
}

bool address_list_has(const AddressList *list, uint32_t ip) {
    for (uint32_t i = 0; i < list->count; i++)
        if ((ip & list->ranges[i].mask) == list->ranges[i].ip) return true;
    return false;
}
