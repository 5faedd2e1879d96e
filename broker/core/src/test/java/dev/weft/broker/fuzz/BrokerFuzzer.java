package dev.weft.broker.fuzz;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.BrokerAgent;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.time.Duration;
import java.util.List;
import java.util.logging.LogManager;

/**
 * Has clients and peers send forged, damaged and arbitrary frames to a broker. It must not throw or spin, must keep a client
 * that behaves, and must hold nothing once all have gone.
 */
public final class BrokerFuzzer {
    static final BrokerSettings SETTINGS = BrokerSettings.named("fuzzed")
            .withListen(List.of(FakeFabric.URL))
            .withMaxMessage(1 << 20)
            .withMemoryBudget(16 << 20)
            .withMaxClients(8)
            .withGroupGrace(Duration.ofSeconds(2))
            .withStallLimit(Duration.ofSeconds(1));

    private static final int MOST_CYCLES_TO_REST = 1000;
    private static final long STEP_NS = 4 * Wire.TICK_NS;
    /** Longer than a silent peer is waited for, and then its groups. */
    private static final int STEPS_TO_FORGET = 120;

    private final FuzzedDataProvider data;
    private final Forger forger;
    private final BrokerAgent broker;
    private final Witness witness;
    private final List<Stranger> strangers;
    private long nowNs;

    private BrokerFuzzer(FakeFabric fabric, Fabrics fabrics, FuzzedDataProvider data) {
        this.data = data;
        forger = new Forger(data);
        broker = new BrokerAgent(SETTINGS, 1000, fabrics, () -> nowNs, LatencyListener.NONE);
        witness = new Witness(fabric, () -> nowNs);
        strangers = List.of(
                new Stranger(fabric, Role.CLIENT, 1),
                new Stranger(fabric, Role.CLIENT, 2),
                new Stranger(fabric, Role.MOVER, 1),
                new Stranger(fabric, Role.BROKER, 2),
                new Stranger(fabric, Role.BROKER, 3));
    }

    public static void fuzzerInitialize() {
        LogManager.getLogManager().reset();
    }

    public static void fuzzerTestOneInput(FuzzedDataProvider data) {
        var fabric = new FakeFabric();
        try (var fabrics = new Fabrics(List.of(fabric))) {
            new BrokerFuzzer(fabric, fabrics, data).run();
        }
    }

    private void run() {
        nowNs += STEP_NS; // until it is ready
        rest();
        while (data.remainingBytes() > 0 && !broker.isDone()) {
            Stranger stranger = data.pickValue(strangers);
            if (!stranger.isConnected()) {
                stranger.connect(data.consumeBoolean());
            }
            act(stranger);
            if (data.consumeBoolean()) {
                rest();
            }
        }
        rest();
        strangers.forEach(Stranger::disconnect);
        witness.leave();
        for (int i = 0; i < STEPS_TO_FORGET; i++) {
            nowNs += STEP_NS;
            rest();
        }
        BrokerStatus status = broker.status();
        if (!status.equals(new BrokerStatus(status.name(), 0, 0, 0, 0, status.memoryBudgetBytes(), List.of()))) {
            throw new AssertionError("All have gone, and the broker is " + status);
        }
    }

    private void act(Stranger stranger) {
        switch (data.consumeInt(0, 31)) {
            case 0 -> stranger.sendBytes(data.consumeBytes(data.consumeInt(1, 64)));
            case 1 -> stranger.send(data.consumeBytes(data.consumeInt(0, 64)));
            case 2 -> stranger.sendFrame(0, data.consumeBytes(data.consumeInt(0, 64)));
            case 3 -> stranger.send(damage(forger.control(data.consumeBoolean(), stranger.id)));
            case 4 -> stranger.send(damage(forger.message(stranger.isPeer(), stranger.id)));
            case 5 -> stranger.disconnect();
            case 6 -> stranger.stopOrResumeReading();
            case 7, 8 -> letTimePass();
            case 9 -> {
                if (data.consumeInt(0, 7) == 7) {
                    broker.stop();
                }
            }
            case 10, 11 -> flood(stranger);
            case 12, 13, 14, 15, 16 -> stranger.send(forger.message(stranger.isPeer(), stranger.id));
            default -> stranger.send(forger.control(stranger.isPeer(), stranger.id));
        }
    }

    private byte[] damage(byte[] record) {
        for (int i = data.consumeInt(1, 3); i > 0; i--) {
            record[data.consumeInt(0, Math.min(record.length, 80) - 1)] = data.consumeByte();
        }
        return record;
    }

    /** Long enough to reach a hold, and with a second flood the end of a pool. */
    private void flood(Stranger stranger) {
        byte[] record = forger.message(stranger.isPeer(), stranger.id);
        for (int i = data.consumeInt(1, 160); i > 0 && stranger.isConnected(); i--) {
            stranger.send(record);
            cycle();
        }
    }

    private void letTimePass() {
        boolean alive = data.consumeBoolean();
        for (int i = data.consumeInt(1, 16); i > 0; i--) {
            if (alive) {
                strangers.forEach(stranger -> stranger.sendFrame(0, new byte[0]));
            }
            nowNs += STEP_NS;
            rest();
        }
    }

    private void rest() {
        for (int cycles = 0; cycle() > 0; cycles++) {
            if (cycles == MOST_CYCLES_TO_REST) {
                throw new AssertionError("The broker finds work without end.");
            }
        }
    }

    private int cycle() {
        return broker.doWork(nowNs) + witness.doWork(nowNs);
    }
}
