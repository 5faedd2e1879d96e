package dev.weft.streams.node;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.consumer.Consumers;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Capture;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream's place at the router, for as long as this store leads it. It keeps that through changes of the settings, each of which gets a new {@link StreamServer}. */
final class StreamResponder {
    final Journal journal;
    final StoredStream stream;

    private final Shared shared;
    private final Host host;
    private final Capture capture;
    private final WaitingGets waitingGets;
    private final long inheritedUntil;
    private final Map<String, StorePort.Registration> registrations = new LinkedHashMap<>();
    private StreamServer server;
    private @Nullable Mover mover;
    private @Nullable Refusal refusal;
    private boolean isAnswering = true;

    /** What it needs of the whole store. */
    interface Host {
        /** It answers the call. */
        void edit(StreamResponder responder, ManageRequest.Edit edit, Call call);

        /** For people: what is wrong with this store's copy, or else empty. */
        String troubleOf(Journal journal, StoredStream stream);

        /** When the stream was made, or zero. */
        long createdMs(long streamId);
    }

    @SuppressWarnings("this-escape") // the capture only keeps it for later
    StreamResponder(Shared shared, Journal journal, StoredStream stream, Host host) {
        this.shared = shared;
        this.journal = journal;
        this.stream = stream;
        this.host = host;
        inheritedUntil = stream.config().replicas() > 1 ? stream.next() : 0;
        capture = new Capture(
                shared.loop,
                stream.name(),
                this::onCaptured,
                new CaptureGaps(shared.mesh, stream.name(), stream.id)::add);
        waitingGets = new WaitingGets(shared.loop);
        server = open(true);
    }

    static Refusal restoring(StoredStream stream) {
        return new Refusal(
                Code.CONFLICT,
                "The stream " + stream.name()
                        + " is being restored. If that has failed, remove it and restore it again.");
    }

    StreamServer server() {
        return server;
    }

    /** Whether the mesh knows it as this store's. */
    boolean isPublic() {
        Settings.Phase phase = server.settings.phase();
        return !server.served.isClosed() && (phase == Settings.Phase.OPEN || phase == Settings.Phase.RESTORING);
    }

    /** The stream may have new settings, or have been mended. */
    void update() {
        if (server.served.isClosed()) {
            return;
        } else if (!server.settings.equals(stream.settings())) {
            closeServer();
            server = open(false);
        }
        server.served.views.wakeAll();
        if (mover != null) {
            mover.wake();
        }
        register();
    }

    /** Every use fails with this error from now on, the reads and members that are open too. Returns whether they did not before. */
    boolean refuse(@Nullable Refusal why) {
        boolean isNew = refusal == null;
        refusal = why;
        if (why != null) {
            server.failCalls(why);
        }
        return isNew;
    }

    /** Has its clients look for it again, while it goes on storing what it has taken. */
    void stopAnswering() {
        isAnswering = false;
        register();
    }

    void close() {
        closeServer();
        stopAnswering();
    }

    /** It waits for no search, so the lag of a consumer whose filter needs one is too high until that is done. Ephemeral consumers are left out, since each has a new name. */
    StreamFacts factsNow() throws IOException {
        Consumers consumers = server.consumers();
        server.served.searches.eventually(() -> consumers.open("", Consumers.MAX));
        return facts(consumers.facts("", Consumers.MAX).stream()
                .filter(each -> !consumers.require(each.name()).config.isEphemeral())
                .toList());
    }

    private StreamFacts facts(List<ConsumerFacts> consumers) throws IOException {
        Settings settings = stream.settings();
        String trouble = Stream.of(
                        refusal == null ? "" : refusal.text(),
                        settings.phase() == Settings.Phase.RESTORING
                                ? restoring(stream).text()
                                : "",
                        stream.content.trouble(),
                        host.troubleOf(journal, stream),
                        mover == null ? "" : mover.trouble())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
        return new StreamFacts(
                stream.id,
                settings.edition(),
                stream.config(),
                shared.mesh.broker(),
                stream.first(),
                stream.next() - 1,
                stream.holdings.live.size(),
                stream.content.bytes(false),
                stream.holdings.hidden.size(),
                stream.gaps(),
                consumers,
                trouble,
                settings.movingTo() > 0);
    }

    private StreamServer open(boolean isNewLeader) {
        var opened = new StreamServer(shared, journal, stream, inheritedUntil, isNewLeader);
        mover = opened.settings.movingTo() > 0 ? new Mover(opened.served, this::close) : null;
        return opened;
    }

    private void closeServer() {
        if (!server.served.isClosed()) {
            server.close();
        }
    }

    /** What it has already stays as it is, so that no message finds nobody. */
    private void register() {
        Map<String, Function<String, StorePort.Registration>> wanted = new LinkedHashMap<>();
        if (isAnswering && isPublic()) {
            wanted.put(
                    StreamSubjects.USE + stream.name(),
                    pattern -> serve(pattern, call -> onUse(Mesh.requestOf(call, UseRequest.class), call, false)));
            wanted.put(StreamSubjects.MANAGE + stream.name(), pattern -> serve(pattern, this::onManage));
            for (String subjects : server.settings.phase() == Settings.Phase.OPEN
                    ? server.settings.config().subjects()
                    : List.<String>of()) {
                wanted.put(StreamSubjects.PUT + subjects, pattern -> serve(pattern, call -> server.onPut(call)));
                wanted.put(subjects, pattern -> shared.mesh.port().capture(pattern, capture));
            }
        }
        registrations.entrySet().removeIf(each -> {
            boolean isUnwanted = !wanted.containsKey(each.getKey());
            if (isUnwanted) {
                each.getValue().cancel();
            }
            return isUnwanted;
        });
        wanted.forEach(registrations::computeIfAbsent);
    }

    @FunctionalInterface
    private interface Handler {
        void handle(Call call) throws IOException;
    }

    private StorePort.Registration serve(String pattern, Handler handler) {
        return shared.mesh.port().serve(pattern, call -> shared.loop.execute(() -> handle(call, handler)));
    }

    /** A leader that has just been cut off would answer from an old state, so each answer waits until it is known to lead. */
    private void handle(Call call, Handler handler) {
        server.served.attempt(call, () -> {
            if (refusal != null) {
                throw refusal;
            }
            journal.confirmLead(stream.id);
            handler.handle(call);
        });
    }

    private void onUse(UseRequest request, Call call, boolean isManager) throws IOException {
        requireSame(request.streamId());
        if (request instanceof UseRequest.Describe describe) {
            server.served.isReady();
            int most = Math.min(UseRequest.Describe.MOST, describe.consumers());
            server.consumers().open(describe.fromConsumer(), most);
            server.served.end(call, new Reply.Facts(facts(server.consumers().facts(describe.fromConsumer(), most))));
        } else if (request instanceof UseRequest.Inspect inspect) {
            server.onInspect(inspect, call, () -> facts(List.of()), host.createdMs(stream.id));
        } else if (request instanceof UseRequest.Get && !call.hasRoom()) {
            waitingGets.add(call, () -> handle(call, again -> onUse(request, again, isManager)));
        } else {
            server.onUse(request, call, isManager);
        }
    }

    private void onManage(Call call) throws IOException {
        if (call.request().headersLength() > 0) {
            server.onRedrive(call.request());
            server.served.end(call, new Reply.Done(0));
            return;
        }
        ManageRequest request = Mesh.requestOf(call, ManageRequest.class);
        requireSame(request.streamId());
        if (request instanceof ManageRequest.AsManager managed) {
            onUse(managed.request(), call, true);
        } else if (request instanceof ManageRequest.Edit edit) {
            host.edit(this, edit, call);
        } else if (request instanceof ManageRequest.Remove) {
            server.consumers().onRemoval();
            close();
            journal.submit(
                    new Command.Remove(stream.id, false),
                    Journal.answering(call, () -> Mesh.end(call, new Reply.Done(0))));
        } else {
            var done = new Reply.Done(server.onManage(request));
            // A stream that has been restored is open by the time that its client hears so.
            server.served.whenCommitted(
                    call, () -> shared.loop.soon(() -> shared.mesh.whenKnown(() -> Mesh.end(call, done))));
        }
    }

    private void onCaptured(List<PutBatch.Item> items, Consumer<@Nullable Refusal> outcome) {
        @Nullable Refusal[] failure = {Refusal.notNow("The stream has stopped, or its disk has failed.")};
        server.served.run(() -> {
            try {
                server.onCaptured(items);
                failure[0] = null;
            } catch (Refusal why) {
                failure[0] = why;
            }
        });
        journal.whenCommitted(stream.id, new Journal.Waiter() {
            @Override
            public void onCommitted() {
                outcome.accept(failure[0]);
            }

            @Override
            public void onFailed(Refusal why) {
                outcome.accept(why);
            }
        });
    }

    private void requireSame(long id) {
        if (id != 0 && id != stream.id) {
            throw new Refusal(
                    Code.NO_STREAM, "The stream " + stream.name() + " was removed, and made anew. Begin again.");
        }
    }
}
