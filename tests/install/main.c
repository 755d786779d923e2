#include <stdio.h>
#include <string.h>

#include <reckon.h>

int main(int count, char **arguments) {
    if (count != 2) return 2;
    reckon_response response = reckon_call("plan", 4, arguments[1], strlen(arguments[1]));
    puts(response.data);
    reckon_free(response);
}
