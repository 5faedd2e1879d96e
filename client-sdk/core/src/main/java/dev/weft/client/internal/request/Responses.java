package dev.weft.client.internal.request;

import dev.weft.client.internal.message.CallKey;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The requests that this client is answering. Every method needs the client's lock. */
public final class Responses {
    private final Map<CallKey, Response> open = new LinkedHashMap<>();
    private final List<Response> unaccepted = new ArrayList<>();

    public boolean isEmpty() {
        return open.isEmpty();
    }

    /** Returns false for a request that is open already, which only a faulty requester sends. */
    boolean add(Response response) {
        boolean isNew = open.putIfAbsent(response.key, response) == null;
        if (isNew) {
            unaccepted.add(response);
        }
        return isNew;
    }

    void remove(Response response) {
        open.remove(response.key, response);
        int last = unaccepted.size() - 1;
        if (last >= 0 && unaccepted.get(last).equals(response)) {
            unaccepted.remove(last);
        }
    }

    public void acceptOpenCalls() {
        for (int i = 0; i < unaccepted.size(); i++) {
            unaccepted.get(i).accept();
        }
        unaccepted.clear();
    }

    public void onMessage(MessageView message) {
        Response response = open.get(new CallKey(message.publisherId(), message.callId()));
        if (response != null && message.kind() == Kind.CANCEL) {
            response.cancel();
        } else if (response != null && message.payloadBytes() >= 2 * Long.BYTES) {
            ByteBuffer totals = ByteBuffer.wrap(message.copyPayloads())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(Wire.PAYLOAD_PREFIX_LENGTH);
            response.allow(totals.getLong(), totals.getLong());
        }
    }

    public void onGone(long clientId) {
        all().stream().filter(response -> response.key.partner() == clientId).forEach(Response::cancel);
    }

    public void onMoved(ControlWriter control) {
        open.keySet().stream().mapToLong(CallKey::partner).distinct().forEach(control::watch);
    }

    void abandonAllOf(RequestServer server) {
        all().stream().filter(response -> response.server.equals(server)).forEach(Response::abandon);
    }

    public void abandonAll() {
        all().forEach(Response::abandon);
    }

    public void cancelAll() {
        all().forEach(Response::cancel);
    }

    private List<Response> all() {
        return List.copyOf(open.values());
    }
}
