/* Usage: client URL NAME. StockClientsTest says what it must print. It frees nothing that it makes only once. */
#define _GNU_SOURCE
#include <nats/nats.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { JOBS = 10, PATIENCE_MS = 60000 };

static const char *name;
static atomic_int times_taken[JOBS], taken;

static void check(natsStatus status) {
    if (status != NATS_OK) {
        nats_PrintLastErrorStack(stderr);
        exit(1);
    }
}

static const char *own(const char *suffix) {
    char *subject;
    check(asprintf(&subject, "%s.%s", name, suffix) < 0 ? NATS_NO_MEMORY : NATS_OK);
    return subject;
}

static natsMsg *coloured(const char *subject, const char *body) {
    natsMsg *message;
    check(natsMsg_Create(&message, subject, NULL, body, (int) strlen(body)));
    check(natsMsgHeader_Add(message, "Colour", "red"));
    check(natsMsgHeader_Add(message, "Colour", "blue"));
    return message;
}

static void print_body_and_colours(natsMsg *message) {
    const char **colours;
    int count;
    check(natsMsgHeader_Values(message, "Colour", &colours, &count));
    printf("%s", natsMsg_GetData(message));
    for (int i = 0; i < count; i++) printf(" %s", colours[i]);
    puts("");
}

static void on_disconnected(natsConnection *connection, void *unused) { puts("disconnected"); }

static void on_reconnected(natsConnection *connection, void *unused) {
    check(natsConnection_Flush(connection));
    puts("reconnected");
}

static void on_job(natsConnection *connection, natsSubscription *subscription, natsMsg *job, void *unused) {
    times_taken[atoi(natsMsg_GetData(job))]++;
    taken++;
    natsMsg_Destroy(job);
}

static void on_greet(natsConnection *connection, natsSubscription *subscription, natsMsg *request, void *unused) {
    char reply[64];
    snprintf(reply, sizeof reply, "hello %s", natsMsg_GetData(request));
    check(natsConnection_PublishString(connection, natsMsg_GetReply(request), reply));
    natsMsg_Destroy(request);
}

static void on_flood(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *unused) { natsMsg_Destroy(message); }

int main(int count, char **arguments) {
    natsOptions *options;
    natsConnection *connection;
    natsSubscription *subscription;
    natsMsg *message;
    name = arguments[2];
    setlinebuf(stdout);
    check(natsOptions_Create(&options));
    check(natsOptions_SetURL(options, arguments[1]));
    check(natsOptions_SetName(options, name));
    check(natsOptions_SetReconnectWait(options, 100));
    check(natsOptions_SetDisconnectedCB(options, on_disconnected, NULL));
    check(natsOptions_SetReconnectedCB(options, on_reconnected, NULL));
    check(natsConnection_Connect(&connection, options));

    check(natsConnection_SubscribeSync(&subscription, connection, own("news.*")));
    check(natsConnection_PublishMsg(connection, coloured(own("news.today"), "hello")));
    check(natsSubscription_NextMsg(&message, subscription, PATIENCE_MS));
    printf("message %s ", natsMsg_GetSubject(message));
    print_body_and_colours(message);

    for (int member = 0; member < 2; member++) check(natsConnection_QueueSubscribe(&subscription, connection, own("jobs"), "workers", on_job, NULL));
    for (char job = '0'; job < '0' + JOBS; job++) check(natsConnection_Publish(connection, own("jobs"), &job, 1));
    check(natsConnection_Flush(connection));
    while (taken < JOBS) nats_Sleep(10);
    printf("jobs ");
    for (int job = 0; job < JOBS; job++) {
        for (int time = 0; time < times_taken[job]; time++) printf("%d", job);
    }
    puts("");

    check(natsConnection_RequestMsg(&message, connection, coloured("sdk.echo", "ping"), PATIENCE_MS));
    printf("reply ");
    print_body_and_colours(message);
    if (natsConnection_RequestString(&message, connection, "nobody", "", PATIENCE_MS) == NATS_NO_RESPONDERS) puts("no responders");

    check(natsConnection_Subscribe(&subscription, connection, own("greet"), on_greet, NULL));
    check(natsConnection_Subscribe(&subscription, connection, own("flood"), on_flood, NULL));
    check(natsConnection_Flush(connection));
    puts("ready");
    pause();
}
