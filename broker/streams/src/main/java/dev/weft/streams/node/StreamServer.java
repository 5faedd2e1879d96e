package dev.weft.streams.node;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.consumer.Consumers;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.serve.Appender;
import dev.weft.streams.serve.Importer;
import dev.weft.streams.serve.Inspection;
import dev.weft.streams.serve.Purges;
import dev.weft.streams.serve.Reader;
import dev.weft.streams.serve.Retention;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.serve.Views;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Answers the requests to one stream, under one edition of its settings. */
final class StreamServer {
    private static final int MAX_READERS = 65_536;

    final ServedStream served;
    final Settings settings;

    private final StoredStream stream;
    private final Appender appender;
    private final Consumers consumers;
    private final Importer importer;
    private final Inspection inspection;
    private final Set<Reader> readers = new LinkedHashSet<>();

    @FunctionalInterface
    interface Facts {
        StreamFacts get() throws IOException;
    }

    StreamServer(Shared shared, Journal journal, StoredStream stream, long inheritedUntil, boolean isNewLeader) {
        this.stream = stream;
        settings = stream.settings();
        served = new ServedStream(shared, journal, stream);
        consumers = new Consumers(served);
        appender = new Appender(served, consumers::isWanted, inheritedUntil);
        importer = new Importer(served);
        inspection = new Inspection(served);
        if (settings.phase() == Settings.Phase.OPEN) {
            appender.retention().start();
            consumers.declarations.start(isNewLeader);
        }
    }

    Importer importer() {
        return importer;
    }

    Consumers consumers() {
        return consumers;
    }

    void tick() throws IOException {
        served.views.tick();
        if (settings.phase() == Settings.Phase.OPEN) {
            consumers.tick();
        }
    }

    void failCalls(Refusal why) {
        List.copyOf(readers).forEach(reader -> reader.fail(why));
        consumers.failMembers(why);
    }

    void close() {
        Refusal why = Refusal.notNow("The stream has changed, moved or gone.");
        failCalls(why);
        consumers.close(why);
        appender.retention().close();
        served.close();
    }

    void onPut(Call call) throws IOException {
        prepare();
        appender.onPut(call);
    }

    /** Throws a {@link Refusal} if some are not stored. */
    void onCaptured(List<PutBatch.Item> items) throws IOException {
        prepare();
        List<PutBatch.Item> fitting = items.stream()
                .filter(item -> stream.captures(item.subject()))
                .map(item -> served.shared.headers.read(item.message()).hasOptions()
                        ? new PutBatch.Item(item.subject(), StoreHeaders.withoutOptions(item.message()))
                        : item)
                .toList();
        if (!fitting.isEmpty()
                && Arrays.stream(appender.store(fitting, false).results()).anyMatch(result -> result <= 0)) {
            throw new Refusal(Code.LIMIT, "The stream is full or sealed, or a message is too large for it.");
        }
    }

    /** The facts are asked for once what has expired is gone. */
    void onInspect(UseRequest.Inspect request, Call call, Facts facts, long createdMs) throws IOException {
        prepare();
        appender.retention().expireIfDue(served.shared.clock.nowMs());
        served.requireReady();
        served.end(call, inspection.answer(request, facts.get(), createdMs));
    }

    void onUse(UseRequest request, Call call, boolean isManager) throws IOException {
        prepare();
        if (request instanceof UseRequest.Settle settle) {
            served.end(call, consumers.onSettle(settle));
        } else if (request instanceof UseRequest.Get get) {
            onGet(get, call);
        } else if (request instanceof UseRequest.Join join) {
            consumers.onJoin(join, call);
        } else if (request instanceof UseRequest.Leave leave) {
            consumers.onLeave(leave);
            served.end(call, new Reply.Done(0));
        } else if (request instanceof UseRequest.Acknowledge acks) {
            consumers.onAcknowledge(acks);
            served.end(call, new Reply.Done(0));
        } else if (request instanceof UseRequest.Pull pull) {
            consumers.onPull(pull, call);
        } else if (request instanceof UseRequest.Stop stop) {
            consumers.onStop(stop);
            served.end(call, new Reply.Done(0));
        } else if (request instanceof UseRequest.ListConsumers list) {
            served.end(call, consumers.declarations.list(list));
        } else if (request instanceof UseRequest.Declare declare) {
            served.end(call, consumers.declarations.declare(declare, isManager));
        } else if (request instanceof UseRequest.Dismiss dismiss) {
            consumers.declarations.dismiss(dismiss.consumer(), isManager);
            served.end(call, new Reply.Done(0));
        } else if (readers.size() >= MAX_READERS) {
            throw new Refusal(Code.LIMIT, "A stream may have " + MAX_READERS + " reads open. End some.");
        } else {
            Reader.start(served, (UseRequest.Read) request, call, readers);
        }
    }

    /** Returns the value of the answer. */
    long onManage(ManageRequest request) throws IOException {
        if (request instanceof ManageRequest.Load || request instanceof ManageRequest.LoadImage) {
            return onRestore(request);
        } else if (request instanceof ManageRequest.AddGaps gaps) {
            served.journal.apply(
                    new Command.CountGaps(served.stream.id, served.stream.gaps() + Math.max(0, gaps.count())), true);
            return 0;
        }
        prepare();
        if (request instanceof ManageRequest.Purge purge) {
            return Purges.run(served, purge);
        } else if (request instanceof ManageRequest.RemoveConsumer remove) {
            consumers.remove(remove);
        } else if (request instanceof ManageRequest.PauseConsumer pause) {
            consumers.pause(pause);
        } else {
            consumers.reset((ManageRequest.ResetConsumer) request);
        }
        return 0;
    }

    /** The request has a message for one consumer, behind two headers that name that and the subject. */
    void onRedrive(Slice request) throws IOException {
        prepare();
        var in = new ByteReader(request.headers());
        var texts = new String[4];
        Arrays.setAll(
                texts, i -> in.take(in.getByte() | in.getByte() << Byte.SIZE).text());
        byte[] subject = Subjects.requireSubject(texts[3]);
        byte[] headers = new ByteWriter(0)
                .put(StoreHeaders.encode(StoreHeaders.Option.FOR.header, "1"))
                .put(in.take(in.remaining()))
                .toArray();
        if (!texts[0].equals(ManageRequest.REDRIVE_CONSUMER)
                || !texts[2].equals(ManageRequest.REDRIVE_SUBJECT)
                || !StreamSubjects.canCapture(subject)) {
            throw new ProtocolException("it names no consumer and subject");
        }
        ConsumerState consumer = consumers.require(texts[1]);
        consumers.open(consumer.name, 1);
        long sequence = appender.storeForOne(subject, Slice.of(Bytes.of(headers), request.payload()));
        if (sequence == PutBatch.FULL) {
            throw new Refusal(
                    Code.LIMIT,
                    "The stream " + stream.name() + " is full. Let its consumers catch up, or raise its limits.");
        } else if (sequence > 0) {
            consumers.add(consumer, sequence);
        }
    }

    /** Throws a {@link Refusal} if the stream would drop messages at once under these settings. */
    void requireNoDrop(StreamConfig config) throws IOException {
        SequenceSet beyond = prepareFor(config);
        Retention retention = appender.retention();
        if (retention.keptFrom(config) > stream.first()
                || !beyond.isEmpty()
                || (config.keeping() == StreamConfig.Keeping.INTEREST
                        && !consumers.unwanted().isEmpty())) {
            throw new Refusal(
                    Code.CONFLICT,
                    "The stream " + stream.name()
                            + " would drop messages under the new settings, so they are not applied. If that is meant, apply them with 'weft stream edit --allow-drop'.");
        }
    }

    /** Changes the settings, and drops what they do not allow. */
    void configure(Settings changed) throws IOException {
        SequenceSet beyond = prepareFor(changed.config());
        served.journal.apply(new Command.Configure(changed), true);
        enforce(beyond);
    }

    private SequenceSet prepareFor(StreamConfig config) throws IOException {
        prepare();
        consumers.requireFitting(config);
        return searchFor(config);
    }

    /** Does all the searching that {@link #enforce} needs under these settings, and returns what it is to be given. */
    private SequenceSet searchFor(StreamConfig config) throws IOException {
        if (config.keeping() == StreamConfig.Keeping.INTEREST) {
            consumers.open("", Consumers.MAX);
        }
        return appender.retention().beyondSubjectLimit(config);
    }

    private void enforce(SequenceSet beyond) throws IOException {
        appender.retention().enforce(beyond);
        consumers.dropUnwanted();
    }

    /** What a restore has loaded so far would pass for the whole, in a backup too. */
    private void prepare() throws IOException {
        if (stream.settings().phase() == Settings.Phase.RESTORING) {
            throw StreamResponder.restoring(stream);
        } else if (!stream.settings().equals(settings) || settings.phase() != Settings.Phase.OPEN) {
            throw Refusal.notNow("The stream is being changed.");
        }
        served.requireReady();
        consumers.beginOpening();
    }

    private void onGet(UseRequest.Get get, Call call) throws IOException {
        if (get.isDirect() && stream.config().rules().deniesDirectGet()) {
            throw new Refusal(
                    Code.CONFLICT,
                    Refusal.Cause.DIRECT_GET_DENIED,
                    "The stream allows no direct get. Change its allow_direct.");
        }
        appender.retention().expireIfDue(served.shared.clock.nowMs());
        served.requireReady();

        long sequence = sequenceOf(get);
        Cursor cursor = stream.content.log.cursor();
        StoredMessage message = stream.holdings.live.contains(sequence) ? stream.content.read(cursor, sequence) : null;
        if (message != null) {
            var out = new BlockWriter(message.body().length() + Block.MAX_LENGTH / 32);
            out.add(sequence, message.subject(), stream.timeline().timeOf(sequence, message.timeMs()), message.body());
            Bytes blocks = out.finish();
            boolean fits = blocks.length() < served.shared.mesh.port().maxMessageBytes() - Block.MAX_LENGTH;
            served.end(call, new Reply.Blocks(sequence, fits ? blocks : Bytes.NONE));
        } else if (stream.holdings.live.contains(sequence)) {
            Reply.Gap gap = served.lost(sequence);
            throw gap == null
                    ? Refusal.notNow("The message is being mended.")
                    : new Refusal(Code.STORAGE, gap.detail() + " To do without the message, delete it.");
        } else {
            served.end(call, new Reply.Blocks(0, Bytes.NONE));
        }
    }

    /** Zero if there is none. */
    private long sequenceOf(UseRequest.Get get) throws IOException {
        if (!get.orNext()) {
            return get.sequence() > 0 ? get.sequence() : served.lastOf(get.pattern());
        }
        long from = served.sequenceOf(
                get.fromMs() == 0 ? Start.at(get.sequence()) : new Start(Start.Origin.TIME, get.fromMs()));
        served.requireReady();
        Views.View view = served.views.open(get.pattern(), from);
        long found = view.next(from);
        view.release(() -> {});
        return found == SequenceSet.NONE ? 0 : found;
    }

    /** The last piece of the image may come twice, as it does when the stream has opened during a long search. */
    private long onRestore(ManageRequest request) throws IOException {
        boolean isLast = request instanceof ManageRequest.LoadImage image
                && image.piece().isLast();
        if (stream.settings().phase() != Settings.Phase.RESTORING) {
            if (!isLast) {
                throw new Refusal(Code.CONFLICT, "The stream " + stream.name() + " exists. Remove it first.");
            }
        } else if (request instanceof ManageRequest.Load load) {
            importer.load(load.blocks());
        } else {
            importer.load(((ManageRequest.LoadImage) request).piece(), settings.in(Settings.Phase.OPEN));
        }
        if (isLast && stream.settings().phase() == Settings.Phase.OPEN && served.isReady()) {
            enforce(searchFor(stream.config()));
        }
        return 0;
    }
}
