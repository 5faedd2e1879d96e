package dev.weft.broker.internal.lane;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.group.Group;
import dev.weft.fabric.Commons;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.lane.RingKeeper;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life of one direct lane.
 *
 * <p>Each reader is asked behind the messages that wait for it, and answers when its subscriber has got that far, so one
 * that lags is never given a lane. The writer answers behind its last message through the broker, and waits until the lane
 * opens. Closing takes nobody's consent: what was not read joins the readers' queues here, ahead of all that the writer
 * sends next.
 */
final class Lane {
    private static final int TICKS_TO_OPEN = 5;
    private static final int IDLE_TICKS = 10;

    /** The writer and the readers add to their totals just after they act, so those are read once more after closing. */
    private static final int TICKS_TO_SETTLE = 2;

    /** How long the route gets no new lane. */
    private static final int REST_TICKS = 5;

    private static final int REST_TICKS_IF_UNOPENED = 20;

    final long id;
    final LanePlan plan;

    private final Lanes lanes;
    private final Commons.Region region;
    private final RingKeeper keeper;
    private final LaneMeter meter;
    private final long reservedBytes;
    private final BitSet ready = new BitSet();
    private Stage stage = Stage.ASKING_READERS;

    /** While the writer of a shared lane may have copies on their way, those who wait for the end of that. Otherwise null. */
    private @Nullable List<Runnable> awaitingWriter;

    private int ticks;
    private int restTicks;

    private enum Stage {
        ASKING_READERS,
        ASKING_WRITER,
        OPEN,
        CLOSED,
        FREED
    }

    /**
     * Asks the readers.
     *
     * @throws dev.weft.fabric.FabricException if there is no shared memory for it
     */
    Lane(long id, LanePlan plan, Commons commons, Lanes lanes) {
        this.id = id;
        this.plan = plan;
        this.lanes = lanes;
        int readers = plan.readers().size();
        region = commons.create(id, Ring.length(plan.capacity(), readers));
        keeper = new RingKeeper(region.memory(), plan.capacity(), readers);
        meter = new LaneMeter(keeper, plan, lanes.counters, lanes.latencies);
        reservedBytes = plan.reservedBytes();
        plan.writer().intake.small().take(reservedBytes);
        plan.writer().intake.large().take(plan.capacity());
        for (int slot = 0; slot < readers; slot++) {
            LanePlan.Reader reader = plan.readers().get(slot);
            Subscription subscription = reader.subscription();
            var offer = new LaneOffer(
                    id,
                    slot,
                    subscription == null ? 0 : subscription.id,
                    plan.writer().id(),
                    plan.kind(),
                    plan.subject());
            tellInOrder(reader, control -> control.laneOffer(offer));
        }
    }

    boolean isOpen() {
        return stage == Stage.OPEN;
    }

    boolean isClosed() {
        return stage == Stage.CLOSED || stage == Stage.FREED;
    }

    /** Whether its route may have a new lane. */
    boolean isForgotten() {
        return stage == Stage.FREED && ticks >= restTicks && !hasCopiesUnderWay();
    }

    long reservedBytes() {
        return isClosed() ? 0 : reservedBytes;
    }

    void onAnswer(Client client, int slot, boolean isReady) {
        boolean isWriter = slot == LaneOffer.WRITER;
        if (slot < LaneOffer.WRITER
                || slot >= plan.readers().size()
                || !client.equals(
                        isWriter ? plan.writer() : plan.readers().get(slot).client())) {
            throw new ProtocolException("an answer is about another's place at a lane");
        }
        if (!isReady) {
            close();
            if (isWriter) {
                onWriterLeft(false);
            }
        } else if (isWriter && stage == Stage.ASKING_WRITER) {
            open();
        } else if (!isWriter && stage == Stage.ASKING_READERS) {
            ready.set(slot);
            if (ready.cardinality() == plan.readers().size()) {
                enter(Stage.ASKING_WRITER);
                plan.writer()
                        .control()
                        .laneOffer(new LaneOffer(
                                id,
                                LaneOffer.WRITER,
                                plan.isShared() ? 1 : 0,
                                firstReaderId(),
                                plan.kind(),
                                plan.subject()));
            }
        }
    }

    boolean hasCopiesUnderWay() {
        return awaitingWriter != null;
    }

    void afterCopies(Runnable action) {
        Objects.requireNonNull(awaitingWriter).add(action);
    }

    /** One that is lost may send again what the readers have had. */
    void onWriterLeft(boolean isLost) {
        List<Runnable> awaiting = awaitingWriter;
        if (awaiting != null) {
            awaitingWriter = null;
            plan.writer().ingress().onRoutesChanged();
            if (isLost) {
                subscriptions().forEach(Subscription::onLaneWriterLost);
            }
            awaiting.forEach(Runnable::run);
        }
    }

    Stream<Subscription> subscriptions() {
        return plan.readers().stream().map(LanePlan.Reader::subscription).filter(Objects::nonNull);
    }

    void tick() {
        ticks++;
        Group group = plan.group();
        if (stage == Stage.OPEN) {
            meter.tick();
            if (meter.hasLaggard()
                    || meter.quietTicks() >= IDLE_TICKS
                    || (group != null && group.onlyMember() == null)) {
                close();
            }
        } else if (stage == Stage.CLOSED && ticks >= TICKS_TO_SETTLE) {
            free();
        } else if (!isClosed() && ticks >= TICKS_TO_OPEN) {
            close();
        }
    }

    void close() {
        if (isClosed()) {
            return;
        }
        Client writer = plan.writer();
        if (isOpen() && plan.kind() == Kind.PUBLISH) {
            lanes.journal.onPublished(plan.subject());
        }
        restTicks = isOpen() ? REST_TICKS : REST_TICKS_IF_UNOPENED;
        lanes.counters.countLanes(isOpen() ? -1 : 0);
        enter(Stage.CLOSED);
        writer.intake.small().give(reservedBytes);
        writer.intake.large().give(plan.capacity());
        try {
            keeper.close(plan.subject(), writer.id(), plan.kind() == Kind.REPLY ? firstReaderId() : 0, this::takeOver);
        } catch (ProtocolException e) {
            String reason = "The shared memory of a direct lane was damaged (" + e.getMessage() + ").";
            clients().forEach(client -> client.session().cutOff(reason));
        }
        meter.tick();
        clients().forEach(client -> client.control().laneClosed(id, firstReaderId(), keeper.readTo(0)));
    }

    /** Gives back the memory of a closed lane. */
    void free() {
        if (stage == Stage.CLOSED) {
            stage = Stage.FREED;
            meter.tick();
            region.close();
        }
    }

    private void open() {
        enter(Stage.OPEN);
        if (plan.isShared()) {
            awaitingWriter = new ArrayList<>();
            plan.writer().ingress().onRoutesChanged();
        }
        lanes.counters.countLanes(1);
        for (int slot = 0; slot < plan.readers().size(); slot++) {
            int place = slot;
            tellInOrder(plan.readers().get(slot), control -> control.laneOpen(id, place));
        }
        plan.writer().control().laneOpen(id, LaneOffer.WRITER);
    }

    private void takeOver(long position, MessageView message) {
        if (message.kind() != plan.kind() && !(plan.kind() == Kind.REPLY && Envelope.endsCall(message.kind()))) {
            throw new ProtocolException("a message is of another kind than its lane");
        }
        QueuedMessage kept =
                lanes.messages.keep(message, plan.writer().intake, plan.writer().fabric());
        Group group = plan.group();
        if (group != null) {
            group.enqueue(kept, group.interest);
        }
        for (int slot = 0; group == null && slot < plan.readers().size(); slot++) {
            LanePlan.Reader reader = plan.readers().get(slot);
            Subscription subscription = reader.subscription();
            if (keeper.readTo(slot) <= position) {
                reader.sendQueue().enqueue(kept, subscription == null ? null : subscription.interest.pattern);
            }
        }
        kept.release();
    }

    private void tellInOrder(LanePlan.Reader reader, Consumer<ControlWriter> record) {
        reader.sendQueue().fence(() -> {
            if (!isClosed()) {
                record.accept(reader.client().control());
            }
        });
    }

    private Stream<Client> clients() {
        return Stream.concat(Stream.of(plan.writer()), plan.readers().stream().map(LanePlan.Reader::client))
                .distinct();
    }

    private long firstReaderId() {
        return plan.readers().get(0).client().id();
    }

    private void enter(Stage next) {
        stage = next;
        ticks = 0;
    }
}
