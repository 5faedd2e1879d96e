package dev.weft.simulation;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.WeftException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Responders, and requesters that keep a few requests and one endless stream open, and check every reply. */
final class Calls {
    final List<String> breaches = new ArrayList<>();
    final List<WeftException> failures = new ArrayList<>();
    int answered;
    long streamed;

    private final World world;
    private final boolean busy;
    private final List<Requester> requesters = new ArrayList<>();
    private final Set<String> carriedOut = new HashSet<>();
    private final List<World.Process> streaming = new ArrayList<>();
    private boolean stopped;
    private int lastNumber;

    Calls(World world) {
        this(world, false);
    }

    /** Busy calls are quick, small and many, which earns them direct lanes. */
    Calls(World world, boolean busy) {
        this.world = world;
        this.busy = busy;
    }

    void serveOn(World.Process client) {
        Responder echo = client.weft.serve("echo", request -> {
            if (!carriedOut.add(request.headers().get("number"))) {
                breaches.add("request " + request.headers() + " was carried out twice");
            }
            Payload reply = Payload.of(request.payload()).withHeaders(request.headers());
            Duration delay =
                    Duration.ofMillis(busy && world.random.nextInt(200) > 0 ? 0 : world.pick(List.of(0, 0, 5, 300)));
            return delay.isZero()
                    ? Mono.just(reply)
                    : Mono.create(sink -> world.after(delay, () -> sink.success(reply)));
        });
        Responder count = client.weft.serve(
                "count",
                request -> Flux.range(0, Integer.MAX_VALUE)
                        .map(number -> Payload.of(Integer.toString(number)))
                        .doOnSubscribe(subscription -> streaming.add(client))
                        .doFinally(signal -> streaming.remove(client)));
        world.await(echo.active().then(count.active()));
    }

    void requestFrom(World.Process client) {
        var requester = new Requester(client);
        requesters.add(requester);
        world.actors.add(requester);
    }

    /** Cancels the streams, and waits until no request is open at either end. */
    void stop() {
        stopped = true;
        requesters.stream()
                .filter(requester -> requester.stream != null && requester.client.alive)
                .forEach(requester -> requester.stream.dispose());
        world.runUntil(
                "every request has ended",
                () -> requesters.stream().allMatch(requester -> requester.open == 0 || !requester.client.alive));
        world.runUntil(
                "every responder's stream is cancelled",
                () -> streaming.stream().noneMatch(client -> client.alive));
    }

    /** Waits until every living requester's stream moves. */
    void awaitStreams() {
        requesters.forEach(requester -> requester.hasStreamed = false);
        world.runUntil(
                "every stream moves",
                () -> requesters.stream().allMatch(requester -> requester.hasStreamed || !requester.client.alive));
    }

    private final class Requester implements Runnable {
        final World.Process client;
        BaseSubscriber<Message> stream;
        boolean hasStreamed;
        int open;

        Requester(World.Process client) {
            this.client = client;
        }

        @Override
        public void run() {
            if (stopped || !client.alive || (!busy && world.random.nextInt(5) > 0)) {
                return;
            }
            for (int i = busy ? 4 : 1; i > 0 && open < (busy ? 40 : 4); i--) {
                request();
            }
            if (stream == null || stream.isDisposed()) {
                stream();
            }
            stream.request(1 + world.random.nextInt(3));
        }

        private void request() {
            var body = new byte[world.random.nextInt(busy ? 5000 : 30) == 0 ? 100_000 : 50];
            Arrays.fill(body, (byte) ++lastNumber);
            Payload request = Payload.of(body).withHeader("number", Integer.toString(lastNumber));
            open++;
            client.weft
                    .request("echo", request)
                    .single()
                    .doFinally(signal -> open--)
                    .subscribe(
                            reply -> {
                                answered++;
                                if (!Arrays.equals(reply.payload(), body)
                                        || !reply.headers().equals(request.headers())) {
                                    breaches.add("request " + request.headers() + " got another's reply");
                                }
                            },
                            this::onFailure);
        }

        private void stream() {
            stream = new BaseSubscriber<>() {
                private int next;

                @Override
                protected void hookOnSubscribe(org.reactivestreams.Subscription subscription) {}

                @Override
                protected void hookOnNext(Message reply) {
                    streamed++;
                    hasStreamed = true;
                    if (Integer.parseInt(reply.text()) != next++) {
                        breaches.add("a stream has " + reply.text() + " in place of " + (next - 1));
                    }
                }

                @Override
                protected void hookOnComplete() {
                    breaches.add("an endless stream has completed");
                }

                @Override
                protected void hookOnError(Throwable error) {
                    onFailure(error);
                }
            };
            client.weft.requestStream("count", new byte[0]).subscribe(stream);
        }

        private void onFailure(Throwable error) {
            if (error instanceof WeftException failure) {
                failures.add(failure);
            } else {
                breaches.add(error.toString());
            }
        }
    }
}
