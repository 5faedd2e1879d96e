package dev.weft.streams.node;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Refusal;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The gets of one stream whose clients have yet to take earlier answers. They take up the store's intake, so a client that reads nothing is refused. */
final class WaitingGets {
    private static final int MAX = 1024;
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final Map<Call, Loop.Timer> waiting = new HashMap<>();

    WaitingGets(Loop loop) {
        this.loop = loop;
    }

    /** Runs the step once the client has taken some. */
    void add(Call call, Runnable step) {
        if (waiting.size() >= MAX) {
            throw refusal();
        }

        Loop.Timer timer = loop.timer(() -> {
            waiting.remove(call);
            Mesh.refuse(call, refusal());
        });
        timer.setIn(PATIENCE_NS);
        waiting.put(call, timer);

        Runnable resume = () -> loop.execute(() -> {
            if (waiting.remove(call, timer)) {
                timer.cancel();
                if (!call.isOver()) {
                    step.run();
                }
            }
        });
        call.onChange(resume);
        if (call.hasRoom()) {
            resume.run();
        }
    }

    private static Refusal refusal() {
        return Refusal.notNow("Too many answers wait for this client.");
    }
}
