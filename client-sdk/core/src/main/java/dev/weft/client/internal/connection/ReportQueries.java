package dev.weft.client.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.ProtocolException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import reactor.core.publisher.MonoSink;

/** Asks one broker for its report, one at a time. Those who ask meanwhile share the next. It also passes on orders to disconnect a client. Needs the client's lock. */
final class ReportQueries {
    private static final int MAX_REPORT_BYTES = 32 * 1024 * 1024;

    private final ControlWriter control;
    private final Executor workers;
    private final List<MonoSink<String>> asked = new ArrayList<>();
    private final List<MonoSink<String>> next = new ArrayList<>();
    private final ArrayDeque<MonoSink<Boolean>> disconnects = new ArrayDeque<>();
    private ByteArrayOutputStream parts = new ByteArrayOutputStream();

    ReportQueries(ControlWriter control, Executor workers) {
        this.control = control;
        this.workers = workers;
    }

    static WeftException noBroker() {
        return new WeftException(Reason.DISCONNECTED, "The client has no broker now. Ask again when it has.");
    }

    void add(MonoSink<String> sink) {
        next.add(sink);
        askIfFree();
    }

    void onPart(byte[] part, boolean last, boolean denied) {
        if (asked.isEmpty() || parts.size() > MAX_REPORT_BYTES) {
            throw new ProtocolException("a report came unasked, or is too long");
        }
        parts.writeBytes(part);
        if (!last) {
            return;
        }
        String text = parts.toString(UTF_8);
        parts = new ByteArrayOutputStream();
        for (MonoSink<String> sink : asked) {
            workers.execute(
                    denied
                            ? () -> sink.error(new WeftException(Reason.DENIED, Text.printable(text)))
                            : () -> sink.success(text));
        }
        asked.clear();
        askIfFree();
    }

    void disconnect(long clientId, String reason, MonoSink<Boolean> sink) {
        disconnects.add(sink);
        control.disconnect(clientId, reason);
    }

    void onDisconnected(boolean found, String denial) {
        MonoSink<Boolean> sink = disconnects.poll();
        if (sink == null) {
            throw new ProtocolException("a Disconnected record came unasked");
        }
        workers.execute(
                denial.isEmpty()
                        ? () -> sink.success(found)
                        : () -> sink.error(new WeftException(Reason.DENIED, Text.printable(denial))));
    }

    void close() {
        disconnects.forEach(sink -> workers.execute(() -> sink.error(noBroker())));
        disconnects.clear();
        asked.addAll(next);
        asked.forEach(sink -> workers.execute(() -> sink.error(noBroker())));
        asked.clear();
        next.clear();
    }

    private void askIfFree() {
        if (asked.isEmpty() && !next.isEmpty()) {
            asked.addAll(next);
            next.clear();
            control.inspect();
        }
    }
}
