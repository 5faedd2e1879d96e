package dev.weft.broker.internal;

import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Keeps runs as they came, shared with other queues, and gives their messages out one by one. */
final class RunQueue {
    private final ArrayDeque<KeptMessage> runs = new ArrayDeque<>(1);
    private final MessageStore store;
    private final Consumer<KeptMessage> onRunLeft;

    /** How far the first run has been given out: in bytes of its payloads, in cost and in messages. */
    private int headBytes;

    private int headCost;
    private int headMessages;
    private long messages;
    private long cost;

    RunQueue(MessageStore store, Consumer<KeptMessage> onRunLeft) {
        this.store = store;
        this.onRunLeft = onRunLeft;
    }

    boolean isEmpty() {
        return messages == 0;
    }

    long messages() {
        return messages;
    }

    /** With large payloads. */
    long cost() {
        return cost;
    }

    int costTakenOfFirstRun() {
        return headCost;
    }

    /** The run that the next message is in. */
    KeptMessage head() {
        return runs.element();
    }

    void add(KeptMessage run) {
        runs.addLast(run);
        count(run);
    }

    /** For a queue that only ever has single messages. */
    void addFirst(KeptMessage single) {
        runs.addFirst(single);
        count(single);
    }

    /** Removes the next message. The caller releases it. */
    KeptMessage take() {
        KeptMessage run = runs.element();
        KeptMessage single = store.single(run, run.payloadsStart + headBytes, headMessages);
        skip();
        return single;
    }

    void skip() {
        KeptMessage run = runs.element();
        int framed = run.framedLength(run.payloadsStart + headBytes);
        int messageCost = Wire.cost(run.payloadsStart + framed);
        headBytes += framed;
        headCost += messageCost;
        headMessages++;
        messages--;
        cost -= messageCost + run.largeLength();
        if (run.payloadsStart + headBytes == run.length) {
            headBytes = 0;
            headCost = 0;
            headMessages = 0;
            onRunLeft.accept(runs.remove());
            run.release();
        }
    }

    void removeIf(Predicate<KeptMessage> which) {
        while (!runs.isEmpty() && which.test(head())) {
            skip();
        }
        for (int left = runs.size(); left > 0; left--) {
            KeptMessage run = runs.remove();
            if (which.test(run)) {
                messages -= run.count;
                cost -= run.cost + run.largeLength();
                onRunLeft.accept(run);
                run.release();
            } else {
                runs.add(run);
            }
        }
    }

    private void count(KeptMessage run) {
        run.retain();
        messages += run.count;
        cost += run.cost + run.largeLength();
    }
}
