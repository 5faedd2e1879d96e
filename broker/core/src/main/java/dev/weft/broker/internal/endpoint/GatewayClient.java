package dev.weft.broker.internal.endpoint;

import dev.weft.broker.internal.routing.Route;
import dev.weft.protocol.MessageBuilder;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.gateway.ClientPort.Outcome;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.Arrays;

/** Carries out what a gateway's client does. It stands in for the allowance and the holds, which another client keeps to by itself. */
public final class GatewayClient implements ClientPort {
    private static final byte[] NO_SUBJECT = {};
    private static final byte[] LIST = Subjects.requireSubject(StreamSubjects.LIST);

    private final ClientEndpoint client;
    private final ClientEndpoint.Services services;
    private final MessageBuilder builder;

    /** All clients may share the builder. */
    public GatewayClient(ClientEndpoint client, ClientEndpoint.Services services, MessageBuilder builder) {
        this.client = client;
        this.services = services;
        this.builder = builder;
    }

    @Override
    public RecordHandler records() {
        client.session().wake();
        return client;
    }

    @Override
    public boolean mayHold() {
        return client.access.rights.hold();
    }

    @Override
    public boolean isOpen() {
        return services.readiness().isOpen();
    }

    @Override
    public Outcome publish(byte[] subject, Slice body, int keyHash, long callId, int timeoutMs, boolean isCopied) {
        if (!hasRoomFor(subject, body)) {
            return Outcome.WAIT;
        }
        MessageView message = builder.build(
                Kind.PUBLISH, subject, client.id(), 0, isCopied ? MessageNumber.STORED : 0, keyHash, body);
        Route route = services.table().routeOf(client, message);
        if (route.isReserved || !route.isPermitted) {
            client.access.denyPublishing(subject);
            return Outcome.DENIED;
        } else if (!services.router().permits(client, route)) {
            return Outcome.WAIT;
        }
        boolean asks = callId != 0 && route.responders != null;
        boolean isHeard = callId == 0 || isCopied || route.hasListeners(client.id());
        // A group with no member would keep a request whose sender is told that nobody is there.
        if (isHeard || (!asks && route.groups.isEmpty())) {
            client.onRouted(message, route);
        }
        if (asks) {
            client.askResponder(builder.build(Kind.REQUEST, subject, client.id(), 0, callId, timeoutMs, body), route);
        }
        return asks ? Outcome.ASKED : isHeard ? Outcome.SENT : Outcome.UNHEARD;
    }

    @Override
    public long streamOf(byte[] subject) {
        return services.captures().streamOf(subject);
    }

    @Override
    public void onCopiesStored() {
        client.onCopiesStored();
    }

    @Override
    public boolean mayAsk(byte[] subject) {
        return client.access.rights.publish().permits(subject, subject.length);
    }

    @Override
    public boolean refuses(byte[] subject) {
        boolean isDenied =
                client.access.isRestricted && client.access.rights.publish().deniesPartOf(subject);
        if (isDenied) {
            client.access.denyPublishing(subject);
        }
        return isDenied;
    }

    @Override
    public Outcome askStore(Kind kind, byte[] subject, Slice body, long callId, int timeoutMs) {
        if (!hasRoomFor(subject, body)) {
            return Outcome.WAIT;
        }
        MessageView request = builder.build(kind, subject, client.id(), 0, callId, timeoutMs, body);
        Route route = services.table().routeOf(client, request);
        if (!route.isPermitted && !Arrays.equals(subject, LIST)) {
            client.access.denyPublishing(subject);
            return Outcome.DENIED;
        } else if (!services.router().permits(client, route)) {
            return Outcome.WAIT;
        }
        client.askResponder(request, route);
        return Outcome.ASKED;
    }

    @Override
    public Outcome answer(Kind kind, long clientId, long callId, Slice body) {
        if (client.access.refusalOf(kind) != null) {
            return Outcome.DENIED;
        } else if (!hasRoomFor(NO_SUBJECT, body)) {
            return Outcome.WAIT;
        }
        client.onMessage(builder.build(kind, NO_SUBJECT, client.id(), clientId, callId, 0, body), null);
        return Outcome.SENT;
    }

    @Override
    public void reportGap(byte[] subject) {
        MessageView gap = builder.build(Kind.GAP, subject, client.id(), 0, 0, 0, Slice.of(NO_SUBJECT));
        Route route = services.table().routeOf(client, gap);
        if (route.isPermitted && !route.isReserved) {
            client.onRouted(gap, route);
        }
    }

    private boolean hasRoomFor(byte[] subject, Slice body) {
        client.session().wake();
        return isOpen() && client.intake.hasRoomFor(body.length(), !MessageBuilder.fits(subject, body));
    }
}
