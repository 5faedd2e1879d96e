package dev.weft.harness.bench;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Sends one run of some {@link Traffic} as fast as it is let. Each producer marks the two ends of the timed part. */
final class Producers {
    /** A virtual thread that never has to wait would otherwise keep its carrier for the whole run. */
    private static final int MESSAGES_PER_TURN = 16;

    private final ServiceBus bus;
    private final Traffic traffic;
    private final MessageSet messages;
    private final Consumer<Throwable> onFailure;
    private final CountDownLatch running;
    private final LongAdder sent = new LongAdder();
    private volatile long dueMark;

    Producers(ServiceBus bus, Traffic traffic, MessageSet messages, Consumer<Throwable> onFailure) {
        this.bus = bus;
        this.traffic = traffic;
        this.messages = messages;
        this.onFailure = onFailure;
        this.running = new CountDownLatch(traffic.producers());
    }

    /** Returns the number sent. */
    long run(long leadInNs, long durationNs) throws InterruptedException {
        Thread.Builder threads = (traffic.virtual() ? Thread.ofVirtual() : Thread.ofPlatform())
                .name("bench-publish-", 0)
                .uncaughtExceptionHandler((_, e) -> onFailure.accept(e));
        for (int i = 0; i < traffic.producers(); i++) {
            int id = i;
            if (traffic.kind() == Traffic.Kind.CALLS) {
                new Producer(id).call();
            } else {
                threads.start(() -> new Producer(id).publishAll());
            }
        }
        TimeUnit.NANOSECONDS.sleep(leadInNs);
        dueMark = NumberedStream.START;
        TimeUnit.NANOSECONDS.sleep(durationNs);
        dueMark = NumberedStream.END;
        running.await();
        bus.flush();
        return sent.sum();
    }

    private final class Producer implements Consumer<byte[]> {
        private long next;
        private long lastMark;
        private long awaited;

        Producer(int id) {
            next = MessageSet.firstStamp(id);
        }

        void publishAll() {
            while (lastMark != NumberedStream.END) {
                publish();
            }
            end();
        }

        private void publish() {
            bus.publish(messages, nextStamp());
            if (traffic.virtual() && next % MESSAGES_PER_TURN == 0) {
                letOthersRun();
            }
        }

        @SuppressWarnings("ThreadPriorityCheck") // nothing rests on it but that all take part
        private void letOthersRun() {
            Thread.yield();
        }

        void call() {
            awaited = nextStamp();
            bus.request(messages, awaited, this);
        }

        /** Each reply sends the next request. */
        @Override
        public void accept(byte[] reply) {
            try {
                if (messages.check(reply) != awaited) {
                    throw new BenchException("A request got the reply to another.");
                }
                if (lastMark == NumberedStream.END) {
                    end();
                } else {
                    call();
                }
            } catch (RuntimeException e) {
                onFailure.accept(e);
            }
        }

        private long nextStamp() {
            if (dueMark == lastMark) {
                return next++;
            }
            lastMark = lastMark == 0 ? NumberedStream.START : NumberedStream.END;
            return next++ | lastMark;
        }

        private void end() {
            sent.add(MessageSet.number(next));
            running.countDown();
        }
    }
}
