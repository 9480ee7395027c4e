/* Prints the live figures of the apps that run under Shadeline, a line for each update.
 *
 *     cc monitor.c -lcjson -o monitor
 *     eval "$(shadeline env)"; ./monitor [PID|NAME]
 *
 * It needs nothing of Shadeline's but the socket that SHADELINE_SERVER names. */
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (server < 0 || connect(server, (struct sockaddr *)&address, sizeof address) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return server;
}

/* Takes over `params`. */
static void send_request(int server, int id, const char *method, cJSON *params) {
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "jsonrpc", "2.0");
    cJSON_AddNumberToObject(request, "id", id);
    cJSON_AddStringToObject(request, "method", method);
    cJSON_AddItemToObject(request, "params", params);
    char *body = cJSON_PrintUnformatted(request);
    dprintf(server, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    cJSON_free(body);
    cJSON_Delete(request);
}

/* NULL once the server has gone. */
static cJSON *receive(FILE *server) {
    static const char name[] = "Content-Length:";
    char header[64];
    size_t size = 0;
    while (fgets(header, sizeof header, server) && strcmp(header, "\r\n") != 0) {
        if (strncmp(header, name, strlen(name)) == 0) {
            size = strtoul(header + strlen(name), NULL, 10);
        }
    }
    char *body = size ? malloc(size) : NULL;
    cJSON *message =
        body && fread(body, 1, size, server) == size ? cJSON_ParseWithLength(body, size) : NULL;
    free(body);
    return message;
}

static const char *text(const cJSON *object, const char *name) {
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    return value ? value : "";
}

static double number(const cJSON *object, const char *name) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, name));
}

static void show(const cJSON *figures) {
    printf("%s (%.0f): %s, %.1f fps", text(figures, "app"), number(figures, "pid"),
           text(figures, "state"), number(figures, "fps"));
    const cJSON *times = cJSON_GetObjectItem(figures, "times");
    if (times) {
        printf(", CPU %.2f ms, GPU %.2f ms, limit: %s", number(times, "cpu_ms"),
               number(times, "gpu_ms"), text(figures, "limit"));
    }
    const cJSON *costliest = cJSON_GetArrayItem(cJSON_GetObjectItem(figures, "shaders"), 0);
    if (costliest) {
        printf(", %s about %.2f ms", text(costliest, "name"), number(costliest, "estimated_ms"));
    }
    putchar('\n');
    fflush(stdout);
}

static void subscribe(int server, const char *app) {
    cJSON *hello = cJSON_CreateObject();
    cJSON_AddNumberToObject(hello, "protocol", 1);
    send_request(server, 1, "initialize", hello);

    cJSON *wanted = cJSON_CreateObject();
    if (app) {
        cJSON_AddStringToObject(wanted, "app", app);
    }
    send_request(server, 2, "monitor", wanted);
}

int main(int count, char **arguments) {
    const char *path = getenv("SHADELINE_SERVER");
    if (!path) {
        fputs("SHADELINE_SERVER is not set; `shadeline env` prints it\n", stderr);
        return EXIT_FAILURE;
    }
    int server = connect_to(path);
    subscribe(server, count > 1 ? arguments[1] : NULL);

    FILE *input = fdopen(server, "r");
    int status = input ? EXIT_SUCCESS : EXIT_FAILURE;
    for (cJSON *message; status == EXIT_SUCCESS && (message = receive(input));) {
        const cJSON *error = cJSON_GetObjectItem(message, "error");
        if (error) {
            fprintf(stderr, "%s\n", text(error, "message"));
            status = EXIT_FAILURE;
        } else if (strcmp(text(message, "method"), "monitor/update") == 0) {
            show(cJSON_GetObjectItem(cJSON_GetObjectItem(message, "params"), "figures"));
        }
        cJSON_Delete(message);
    }
    if (input) {
        fclose(input);
    }
    return status;
}
