package dev.weft.streams.simulation;

import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** A member of a consumer by key. It fails some messages, and may die, after which another takes its place. */
final class Worker {
    private static final long ACK_WAIT_MS = 400;
    private static final long WORK_MS = 60;
    private static final String CONSUMER = "billing";

    private final Client client;
    private final Ledger ledger;
    private final Agenda agenda;
    private final long member;
    private final List<Long> held = new ArrayList<>();
    private Network.Exchange call;
    private long consumerId;
    private int session = -1;
    private long received;
    private long lastGap;
    private boolean isDead;

    Worker(Client client, Ledger ledger) {
        this.client = client;
        this.ledger = ledger;
        agenda = client.agenda;
        member = agenda.random.nextLong() | 1;
        join();
    }

    private void join() {
        received = 0;
        var blocks = new BlockReader();
        var join = new UseRequest.Join(
                0,
                CONSUMER,
                consumerId,
                Start.at(1),
                ">",
                true,
                member,
                ++session,
                ACK_WAIT_MS,
                3,
                held.stream().mapToLong(each -> each).toArray(),
                lastGap);
        call = isDead ? call : client.follow(Ledger.STREAM, join, reply -> onReply(reply, blocks), isWell -> join());
    }

    private void onReply(Reply reply, BlockReader blocks) {
        if (reply instanceof Reply.Joined joined) {
            consumerId = joined.consumerId();
        } else if (reply instanceof Reply.Gap gap) {
            ledger.onMembersGap(gap);
            lastGap = gap.id();
            settle(new long[0], 0, Verdict.ACK, answer -> {});
        } else if (reply instanceof Reply.Deliveries some) {
            var place = new AtomicInteger();
            BlockReader.forEach(
                    some.blocks(),
                    block -> blocks.read(
                            block,
                            (sequence, body) -> begin(
                                    ledger.onSeen(sequence, block.subject(), body),
                                    some.attempts()[place.getAndIncrement()])));
        }
    }

    private void begin(Ledger.Sent message, long attempt) {
        ledger.onDelivered(message, agenda.nowNs, ACK_WAIT_MS * Agenda.MS / 2);
        received++;
        held.add(message.sequence);
        agenda.within(WORK_MS, () -> {
            if (!isDead && agenda.oneIn(60)) {
                isDead = true;
                call.cancel();
                new Worker(client, ledger);
            } else if (!isDead) {
                finish(message, attempt, agenda.oneIn(6) ? Verdict.RETRY : Verdict.ACK);
            }
        });
    }

    private void finish(Ledger.Sent message, long attempt, Verdict verdict) {
        if (verdict == Verdict.ACK) {
            ledger.onAcknowledging(message);
        } else {
            message.heldUntilNs = 0;
        }
        settle(new long[] {message.sequence}, attempt, verdict, answer -> {
            held.remove(Long.valueOf(message.sequence));
            message.isSettled |= verdict == Verdict.ACK && answer.stale().length == 0;
        });
    }

    private void settle(long[] sequences, long attempt, Verdict verdict, Consumer<Reply.Settled> then) {
        LongFunction<long[]> each =
                value -> Arrays.stream(sequences).map(sequence -> value).toArray();
        client.use(
                Ledger.STREAM,
                () -> new UseRequest.Settle(
                        0,
                        CONSUMER,
                        consumerId,
                        member,
                        session,
                        received + 3,
                        sequences,
                        each.apply(attempt),
                        each.apply(verdict.code),
                        each.apply(20),
                        lastGap),
                reply -> then.accept((Reply.Settled) reply));
    }
}
