package dev.weft.client.internal.connection;

import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.request.Requests;
import dev.weft.client.internal.request.Responses;
import dev.weft.client.internal.subscribe.Inbox;
import dev.weft.client.internal.subscribe.LaneReaders;
import dev.weft.client.internal.subscribe.Subscriptions;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.Intake;

/** What a broker's records, and a change of broker, call on. */
public record Services(
        EventLoop loop,
        Fabrics fabrics,
        Intake intake,
        Outbox outbox,
        Inbox inbox,
        Subscriptions subscriptions,
        LaneReaders lanes,
        Requests requests,
        Responses responses) {}
