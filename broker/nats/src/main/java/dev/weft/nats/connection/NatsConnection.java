package dev.weft.nats.connection;

import dev.weft.fabric.FabricListener;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.ReadyList;
import dev.weft.nats.auth.Login;
import dev.weft.nats.transport.Transport;
import dev.weft.nats.wire.Connect;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.Parser;
import dev.weft.nats.wire.Violation;
import dev.weft.protocol.Wire;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection from its accept to its close: it reads, parses and writes, and keeps the times. To end one, the broker closes its own side
 * first and reads on until the client closes, so that neither's last bytes are lost.
 */
public final class NatsConnection implements ReadyList.Task {
    private static final byte[] PING = HeaderBlock.ascii("PING\r\n");
    private static final int MAX_UNANSWERED_PINGS = 2;

    /** In one poll. What a subscriber is sent of that fits its window, and so need not be queued. */
    private static final int READ_LENGTH = 96 * 1024;

    /** While more waits for the socket, the client is not read. */
    private static final int OUTPUT_LIMIT = 4 << 20;

    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long PARK_AFTER_NS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LOGIN_NS = TimeUnit.SECONDS.toNanos(10);

    /** After CONNECT, as from nats-server. Some tools wait for it to know that a server is up. */
    private static final long FIRST_PING_NS = TimeUnit.SECONDS.toNanos(2);

    /** How long a connection that is being closed waits for the client to read the rest, and then to close. */
    private static final long FAREWELL_NS = TimeUnit.SECONDS.toNanos(30);

    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(2);

    /** The clients of a broker that stops are closed in the course of this, and after as much, so that they do not all come to the next at once. */
    private static final long LAME_DUCK_NS = TimeUnit.SECONDS.toNanos(1);

    /** How long it may keep a large buffer without emptying it, while memory is short. */
    private static final long HOARDING_NS = TimeUnit.SECONDS.toNanos(10);

    private static final long NEVER = Long.MIN_VALUE;

    private final Shared shared;
    private final Addresses.Ends ends;
    private final FabricListener broker;
    private final ReadyList<NatsConnection>.Entry entry;
    private final ServerInfo info;
    private final ByteQueue input;
    private final Output output;
    private final long acceptedNs;
    private @Nullable Transport transport;
    private @Nullable Authentication authentication;
    private @Nullable Client client;
    private @Nullable Login login;
    private boolean isDue = true;
    private boolean isInputOver;
    private boolean isInputVoid;
    private boolean isOutputOver;
    private boolean isLeaving;
    private int unansweredPings;
    private long reported;
    private long heardNs;
    private long pingNs;
    private long blockedNs = NEVER;
    private long hoardingNs = NEVER;
    private long leaveNs = NEVER;
    private long closeNs = NEVER;

    @SuppressWarnings("this-escape") // the list only keeps it for later
    public NatsConnection(
            Shared shared, Addresses.Ends ends, FabricListener broker, ReadyList<NatsConnection> all, long nowNs) {
        this.shared = shared;
        this.ends = ends;
        this.broker = broker;
        info = new ServerInfo(shared, ends);
        input = new ByteQueue(shared.spares, shared.memory);
        output = new Output(shared);
        acceptedNs = nowNs;
        heardNs = nowNs;
        pingNs = nowNs + shared.pingIntervalNs;
        entry = all.add(this);
        shared.newcomers.add(this);
    }

    public void start(Transport opened) {
        transport = opened;
        output.line(info.line(false, false));
    }

    public void wake() {
        isDue = true;
        entry.mark();
    }

    public void wakeFromElsewhere() {
        entry.markAndWake();
    }

    /** From any thread. */
    public void warn(String line) {
        shared.warn("NATS client at " + Addresses.textOf(ends.remote()) + ": " + line);
    }

    public void announce() {
        if (client != null && client.options().takesInfo()) {
            output.line(info.line(true, leaveNs != NEVER));
            wake();
        }
    }

    /** Closes it if its login is no longer among the users. */
    public void onLoginsChanged() {
        if (login != null && !isInputVoid && !shared.logins.has(login)) {
            refuse(new Violation(Failure.UNAUTHORIZED, "its login is no longer one of nats-users"));
            wake();
        }
    }

    /** Frees it at once, and says nothing to the broker. */
    public void release() {
        entry.remove();
        shared.clients.remove(this);
        shared.newcomers.remove(this);
        input.clear();
        output.discard();
        if (authentication != null) {
            authentication.cancel();
        }
        if (transport != null) {
            transport.close();
        }
    }

    @Override
    public int poll(long nowNs) {
        isDue = false;
        int work = 0;
        try {
            work = serve(nowNs);
        } catch (Violation e) {
            refuse(e);
        } catch (RuntimeException e) {
            Loggers.of(NatsConnection.class)
                    .log(Level.ERROR, "Internal error: a NATS client has brought out a bug. Please report it.", e);
            assert false : e;
            refuse(new Violation(Failure.STALE, ""));
        }
        output.flush(transport());
        if (client != null) {
            work += answerBroker(client, nowNs);
        }
        if (isOver(nowNs)) {
            if (client != null) {
                client.close();
            }
            release();
            return work + 1;
        }
        transport().await(!isInputOver && blockedNs == NEVER, output.size() > 0);
        return work;
    }

    @Override
    public long idleLimitNs(long nowNs) {
        if (isDue) {
            return 0;
        }
        boolean isWaiting = blockedNs != NEVER
                || output.size() > 0
                || (client != null && (client.hasParked() || client.session.isWaiting()));
        long ownNs = client == null ? Long.MAX_VALUE : client.idleLimitNs(nowNs);
        if (isWaiting || leaveNs != NEVER || closeNs != NEVER) {
            return Math.min(RETRY_NS, ownNs);
        }
        long limitNs = client == null && shared.needsProof()
                ? Math.min(pingNs - nowNs, acceptedNs + LOGIN_NS - nowNs)
                : Math.min(pingNs - nowNs, ownNs);
        return hoardingNs == NEVER ? limitNs : Math.min(limitNs, HOARDING_NS / 10);
    }

    private int serve(long nowNs) {
        if (client != null && client.session.endReason() != null && !isInputVoid) {
            throw new Violation(Failure.STALE, "");
        }
        int work = client == null || client.session.endReason() != null ? 0 : client.sendParked();
        if (parse(nowNs) && !isInputOver && read(nowNs)) {
            parse(nowNs);
            work++;
        }
        if (!input.isLarge() || input.size() == 0) {
            input.rest();
        }
        keepTimes(nowNs);
        return work;
    }

    /** Returns whether anything has come. */
    private boolean read(long nowNs) {
        int wanted = Math.min(input.array.length - input.end, input.isLarge() ? Integer.MAX_VALUE : READ_LENGTH);
        int count = transport().read(input.array, input.end, wanted);
        isInputOver = count < 0;
        if (count > 0) {
            input.end += count;
            heardNs = nowNs;
            unansweredPings = 0;
        }
        if (count == wanted) {
            wake();
        }
        return count > 0;
    }

    /** Carries out all that is whole, and returns whether there is room for more to be read. */
    private boolean parse(long nowNs) {
        Parser line = shared.parser;
        input.start = isInputVoid ? input.end : input.start;
        while (line.next(input.array, input.start, input.end)) {
            boolean mayPark = blockedNs != NEVER && nowNs - blockedNs >= PARK_AFTER_NS;
            if (output.size() > OUTPUT_LIMIT
                    || (client == null ? !tryAdmit(line, nowNs) : !client.tryCarryOut(line, mayPark))) {
                return block(nowNs);
            }
            input.start += line.length();
            hoardingNs = output.isLarge() ? hoardingNs : NEVER;
        }
        if (client == null && line.length() > 0 && shared.needsProof()) {
            throw new Violation(Failure.UNAUTHORIZED, "it has not begun with CONNECT");
        } else if (!input.tryReserve(Math.max(
                line.length(),
                input.isLarge() ? input.size() + 1 : Math.min(ByteQueue.USUAL, input.size() + READ_LENGTH)))) {
            return block(nowNs);
        }
        blockedNs = NEVER;
        return true;
    }

    private boolean block(long nowNs) {
        blockedNs = blockedNs == NEVER ? nowNs : blockedNs;
        return false;
    }

    /** Where nobody has to prove who they are, the first operation need not be CONNECT. */
    private boolean tryAdmit(Parser line, long nowNs) {
        boolean isConnect = line.operation() == Parser.Operation.CONNECT;
        if (!isConnect && shared.needsProof()) {
            throw new Violation(Failure.UNAUTHORIZED, "it has not begun with CONNECT");
        } else if (authentication == null) {
            Connect connect = isConnect ? Connect.parse(line.argument(0)) : Connect.DEFAULTS;
            authentication = new Authentication(
                    shared, ends, connect, transport().certified(), info.nonce, this::wakeFromElsewhere);
        }
        LocalSession.Guest guest = authentication.guest();
        if (guest == null) {
            return false;
        }
        var admitted = new Client(
                shared, guest, authentication.connect(), output, this::onBrokersWord, this::wake, this::warn);
        admitted.open(broker);
        client = admitted;
        shared.clients.add(this);
        login = authentication.proven().orElse(null);
        authentication = null;
        shared.newcomers.remove(this);
        if (isConnect) {
            admitted.acknowledge();
            pingNs = nowNs + Math.min(FIRST_PING_NS, shared.pingIntervalNs);
        }
        if (info.lacksSomething() && admitted.options().takesInfo()) {
            admitted.afterFirstPong(info.line(true, false));
        }
        if (!isConnect) {
            wake();
        }
        return isConnect;
    }

    /** Nothing may wait for the next cycle that a client is waiting for. */
    private void onBrokersWord() {
        output.flush(transport());
        wake();
    }

    private int answerBroker(Client admitted, long nowNs) {
        if (admitted.session.endReason() != null) {
            return 0;
        }
        long taken = output.written() - reported;
        reported = output.written();
        if (output.isShut() || (isInputOver && input.size() == 0 && !admitted.hasOpenPings())) {
            admitted.subscriptions().cancelAll();
        }
        admitted.subscriptions().report(output.size() == 0 ? 1 : (double) taken / (taken + output.size()));
        int work = admitted.pollJetStream(nowNs);
        admitted.syncPings();
        if (nowNs - heardNs > Wire.TICK_NS) {
            admitted.onResting();
        }
        admitted.session.setPaused(output.isBacklogged());
        if (admitted.gap != null) {
            warn("It is closed, so that it knows to have missed messages. " + admitted.gap);
            admitted.gap = null;
        }
        leaveIfAsked(admitted, nowNs);
        return work + admitted.session.doWork();
    }

    private void leaveIfAsked(Client admitted, long nowNs) {
        if (leaveNs == NEVER && (admitted.isAskedToLeave || admitted.isToldGoodbye)) {
            leaveNs = nowNs + LAME_DUCK_NS + shared.random.nextLong(LAME_DUCK_NS);
            announce();
        }
        if (!isLeaving && leaveNs != NEVER && (admitted.isToldGoodbye || nowNs - leaveNs >= 0)) {
            isLeaving = true;
            admitted.finishSubscriptions();
        }
        if (isLeaving && admitted.hasSettled(Long.MAX_VALUE - 1) && !admitted.hasOpenPings()) {
            output.shut();
        }
    }

    private void keepTimes(long nowNs) {
        boolean isHoarding = output.isLarge() || (input.isLarge() && blockedNs == NEVER);
        hoardingNs = !isHoarding ? NEVER : hoardingNs == NEVER ? nowNs : hoardingNs;
        if (isInputVoid) {
            return;
        } else if (client == null && shared.needsProof() && nowNs - acceptedNs >= LOGIN_NS) {
            throw new Violation(Failure.LOGIN_TIMEOUT, "it has not logged in within 10 s");
        } else if (isHoarding && nowNs - hoardingNs >= HOARDING_NS && shared.isShortOfMemory()) {
            output.discard();
            throw new Violation(Failure.STALE, "it is slow to send or to read, while others wait for memory");
        }
        if (nowNs - pingNs >= 0) {
            pingNs = nowNs + shared.pingIntervalNs;
            boolean isHeld = blockedNs != NEVER && output.size() <= OUTPUT_LIMIT;
            if (!isHeld && nowNs - heardNs >= shared.pingIntervalNs && unansweredPings++ == MAX_UNANSWERED_PINGS) {
                throw new Violation(Failure.STALE, "it has not answered two pings");
            }
            output.line(PING);
        }
    }

    private void refuse(Violation violation) {
        String detail = String.valueOf(violation.getMessage());
        if (!detail.isEmpty()) {
            warn("It is closed, because " + detail + ".");
        }
        output.line(violation.failure().line());
        output.shut();
        input.clear();
        isInputVoid = true;
        blockedNs = NEVER;
    }

    /** What a client has sent before it closed is still passed on, however long that is held. */
    private boolean isOver(long nowNs) {
        boolean isAlive = client != null && client.session.endReason() == null;
        boolean hasUnsent = isAlive
                && (Objects.requireNonNull(client).hasUnsent() || blockedNs != NEVER)
                && output.size() <= OUTPUT_LIMIT;
        if (isInputOver
                && !hasUnsent
                && !(isAlive && Objects.requireNonNull(client).hasOpenPings())) {
            output.shut();
        }
        if (!output.isShut()) {
            return false;
        }
        if (output.size() == 0 && !isOutputOver) {
            isOutputOver = true;
            closeNs = NEVER;
            transport().endOutput();
        }
        closeNs = closeNs == NEVER || hasUnsent ? nowNs + (isOutputOver ? LINGER_NS : FAREWELL_NS) : closeNs;
        return !hasUnsent && ((isInputOver && isOutputOver) || nowNs - closeNs >= 0);
    }

    private Transport transport() {
        return Objects.requireNonNull(transport);
    }
}
