package dev.weft.broker.internal.store;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.internal.client.Captures;
import dev.weft.broker.internal.client.Directory;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Ingress;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.protocol.MessageBuilder;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.Outlet;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.agrona.concurrent.ManyToOneConcurrentLinkedQueue;
import org.agrona.concurrent.NanoClock;

/** The store as the router knows it. Other threads reach it through a queue of steps, which the broker's thread runs. */
public final class StoreEndpoint implements Endpoint, StorePort, Directory.Resident {
    static final String NAME = "weft-streams";
    static final String FABRIC = "store";
    static final byte[] NO_SUBJECT = {};

    private static final int STEPS_PER_CYCLE = 1024;

    final Services services;
    final MessageBuilder builder = new MessageBuilder();
    final StoreIntake intake;
    final StoreCalls calls;
    final long id;

    private final BrokerSettings settings;
    private final Runnable wake;
    private final Queue<Runnable> steps = new ManyToOneConcurrentLinkedQueue<>();
    private final StoreOutlet outlet;
    private final StoreRequests requests;
    private final Ingress ingress;
    private final Set<Runnable> registrations = new LinkedHashSet<>();
    private final Set<StoreResponder> responders = new LinkedHashSet<>();
    private final ArrayDeque<Sync> syncs = new ArrayDeque<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final long memoryBytes;
    private volatile List<String> peerNames = List.of();
    private Runnable onPeerMet = () -> {};
    private boolean isAway;

    /** What a store calls on. */
    public record Services(
            RoutingTable table,
            Router router,
            Router.Addresses addresses,
            Directory directory,
            Subscriptions subscriptions,
            Groups groups,
            Mesh mesh,
            Holds holds,
            Captures captures,
            Readiness readiness,
            MemoryBudget budget,
            MessagePool messages,
            NanoClock clock) {}

    private record Sync(long token, Runnable action) {}

    /** Is made between two cycles, with a random id that no client has. */
    public StoreEndpoint(BrokerSettings settings, Services services, long id, Runnable wake) {
        this.settings = settings;
        this.services = services;
        this.id = id;
        this.wake = wake;
        memoryBytes = services.budget.lend();
        intake = new StoreIntake(memoryBytes / 8);
        calls = new StoreCalls(this, memoryBytes / 2);
        requests = new StoreRequests(this);
        outlet = new StoreOutlet(this);
        ingress = new Ingress(id, false, SubjectRules.ALL, services.budget.fromClients(), outlet.credit);
        services.directory.settle(this);
        notePeers();
    }

    public boolean isClosed() {
        return closed.isDone();
    }

    public int doWork() {
        int work = 0;
        for (Runnable step; work < STEPS_PER_CYCLE && !isClosed() && (step = steps.poll()) != null; work++) {
            step.run();
        }
        while (!syncs.isEmpty()
                && (!services.readiness.isOpen() || services.mesh.syncs.hasSynced(syncs.element().token))) {
            syncs.remove().action.run();
        }
        return work + calls.doWork() + outlet.doWork();
    }

    public void tick(long nowNs) {
        notePeers();
        intake.tick();
        calls.tick();
        requests.tick(nowNs);
        outlet.tick();
    }

    /** The broker has stopped. */
    public void abandon() {
        closed.complete(null);
    }

    void execute(Runnable step) {
        if (!isClosed()) {
            steps.add(step);
            wake.run();
        }
    }

    /** For a message of a call. */
    void tell(Kind kind, long clientId, long callId, Slice body) {
        services.router.routeToClient(this, builder.build(kind, NO_SUBJECT, id, clientId, callId, 0, body));
    }

    void route(MessageView message) {
        services.router.route(this, message, services.table.routeOf(this, message));
    }

    /** Returns false if the subject is held. */
    boolean tryRoute(byte[] subject, MessageView message) {
        boolean isFree = outlet.tryCharge(subject, message);
        if (isFree) {
            route(message);
        }
        return isFree;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public void onClientGone(long clientId) {
        calls.onClientGone(clientId);
        requests.onResponderGone(clientId);
    }

    @Override
    public void onPeerMet() {
        notePeers();
        onPeerMet.run();
    }

    @Override
    public Ingress ingress() {
        return ingress;
    }

    @Override
    public String fabric() {
        return FABRIC;
    }

    @Override
    public Publisher publisherOf(MessageView message, Route route) {
        return outlet.onSentTo(route);
    }

    @Override
    public boolean tryDeliver(MessageView message, String fabric) {
        if (message.kind() == Kind.DEMAND || message.kind() == Kind.CANCEL) {
            calls.onMessage(message);
        } else {
            requests.onMessage(message);
        }
        return true;
    }

    @Override
    public void deliver(QueuedMessage message) {
        tryDeliver(builder.view(message.record, message.length, message.largePayload), FABRIC);
    }

    /** Its few interests never overlap. */
    @Override
    public void cutOff(String reason) {
        throw new IllegalStateException(reason);
    }

    @Override
    public String brokerName() {
        return settings.name();
    }

    @Override
    public int maxMessageBytes() {
        return settings.maxMessageBytes();
    }

    @Override
    public long memoryBytes() {
        return memoryBytes;
    }

    @Override
    public List<String> peerNames() {
        return peerNames;
    }

    @Override
    public void onPeerMet(Runnable listener) {
        execute(() -> onPeerMet = listener);
    }

    @Override
    public Registration serve(String pattern, Consumer<Call> handler) {
        var responder = new StoreResponder(this, Subjects.requirePattern(pattern), handler);
        return register(
                () -> {
                    responders.add(responder);
                    responder.setJoined(!isAway);
                },
                () -> {
                    responders.remove(responder);
                    responder.setJoined(false);
                });
    }

    @Override
    public void setAway(boolean away) {
        execute(() -> {
            isAway = away;
            responders.forEach(responder -> responder.setJoined(!away));
            if (away) {
                calls.abandonAll();
            }
        });
    }

    @Override
    public Registration capture(String pattern, Capturer capturer) {
        var sink = new CaptureSink(this, Subjects.requirePattern(pattern), capturer);
        return register(sink::join, sink::leave);
    }

    @Override
    public Registration listen(String subject, Consumer<Slice> listener) {
        var sink = new DatagramSink(this, Subjects.requirePattern(subject), listener);
        return register(sink::join, sink::leave);
    }

    @Override
    public void broadcast(String subject, byte[] payload) {
        byte[] bytes = Subjects.requireSubject(subject);
        execute(() -> tryRoute(bytes, builder.build(Kind.PUBLISH, bytes, id, 0, 0, 0, Slice.of(payload))));
    }

    @Override
    public void request(String subject, byte[] payload, int timeoutMs, Requester requester) {
        byte[] bytes = Subjects.requireSubject(subject);
        execute(() -> requests.start(bytes, payload, timeoutMs, requester));
    }

    @Override
    public void whenKnown(Runnable action) {
        execute(() -> syncs.add(new Sync(services.mesh.syncs.request(), action)));
    }

    @Override
    public void announce(Map<Long, List<String>> patterns, Set<Long> gone) {
        execute(() -> {
            patterns.forEach(services.captures::onTold);
            gone.forEach(each -> services.captures.onTold(each, List.of()));
            services.readiness.awaitCatalog(false);
        });
    }

    @Override
    public void withOutlet(Consumer<Outlet> step) {
        execute(() -> step.accept(outlet));
    }

    @Override
    public CompletionStage<Void> close() {
        execute(() -> {
            List.copyOf(registrations).forEach(Runnable::run);
            calls.abandonAll();
            outlet.close();
            services.directory.unsettle();
            services.table.invalidate(this);
            services.budget.takeBack();
            closed.complete(null);
        });
        return closed.minimalCompletionStage();
    }

    private Registration register(Runnable join, Runnable leave) {
        execute(() -> {
            registrations.add(leave);
            join.run();
        });
        return () -> execute(() -> {
            if (registrations.remove(leave)) {
                leave.run();
            }
        });
    }

    private void notePeers() {
        var names = new ArrayList<String>(services.mesh.size());
        services.mesh.tell(peer -> names.add(peer.remote.name()));
        peerNames = names;
    }
}
