package dev.weft.broker.internal.flow;

import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Keeps runs as they came, shared with other queues, and gives their messages out one by one. */
public final class RunQueue {
    private final ArrayDeque<QueuedMessage> runs = new ArrayDeque<>(1);
    private final MessagePool store;
    private final Consumer<QueuedMessage> onRunLeft;

    /** How far the first run has been given out: in bytes of its payloads, in cost and in messages. */
    private int headBytes;

    private int headCost;
    private int headMessages;
    private long messages;
    private long cost;

    public RunQueue(MessagePool store, Consumer<QueuedMessage> onRunLeft) {
        this.store = store;
        this.onRunLeft = onRunLeft;
    }

    public boolean isEmpty() {
        return messages == 0;
    }

    public long messages() {
        return messages;
    }

    /** With large payloads. */
    public long cost() {
        return cost;
    }

    public int costTakenOfFirstRun() {
        return headCost;
    }

    /** The run that the next message is in. */
    public QueuedMessage head() {
        return runs.element();
    }

    public void add(QueuedMessage run) {
        runs.addLast(run);
        count(run);
    }

    /** For a queue that only ever has single messages. */
    public void addFirst(QueuedMessage single) {
        runs.addFirst(single);
        count(single);
    }

    /** Removes the next message. The caller releases it. */
    public QueuedMessage take() {
        QueuedMessage run = runs.element();
        QueuedMessage single = run;
        if (run.isExclusive && run.count == 1) {
            run.serial = store.nextSerial();
            run.retain();
        } else {
            single = store.single(run, run.payloadsStart + headBytes, headMessages);
        }
        skip();
        return single;
    }

    public void skip() {
        QueuedMessage run = runs.element();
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

    public void removeIf(Predicate<QueuedMessage> which) {
        while (!runs.isEmpty() && which.test(head())) {
            skip();
        }
        for (int left = runs.size(); left > 0; left--) {
            QueuedMessage run = runs.remove();
            if (which.test(run)) {
                messages -= run.count;
                cost -= run.weight();
                onRunLeft.accept(run);
                run.release();
            } else {
                runs.add(run);
            }
        }
    }

    private void count(QueuedMessage run) {
        run.retain();
        messages += run.count;
        cost += run.weight();
    }
}
