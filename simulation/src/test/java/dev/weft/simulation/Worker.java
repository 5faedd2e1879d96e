package dev.weft.simulation;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

/** A member of a group that does one job at a time, each for a set time. */
final class Worker extends BaseSubscriber<Message> {
    final World.Process client;
    final List<Message> jobs = new ArrayList<>();
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    Duration timePerJob;
    int gaps;
    boolean active;

    private final World world;

    /** Waits until it is active. */
    Worker(World world, World.Process client, String pattern, Subscribe options, Duration timePerJob) {
        this(world, client, timePerJob);
        world.await(join(pattern, options));
    }

    private Worker(World world, World.Process client, Duration timePerJob) {
        this.world = world;
        this.client = client;
        this.timePerJob = timePerJob;
    }

    static Worker start(World world, World.Process client, String pattern, Subscribe options, Duration timePerJob) {
        var worker = new Worker(world, client, timePerJob);
        worker.join(pattern, options).subscribe();
        return worker;
    }

    private Mono<Void> join(String pattern, Subscribe options) {
        Messages messages = client.weft.subscribe(pattern, options.onGap(gap -> gaps++));
        messages.subscribe(this);
        return messages.active().doOnSuccess(none -> active = true).onErrorComplete();
    }

    /** The source and number of each job that any of them has begun. */
    static List<Long> jobsOf(List<Worker> workers) {
        return workers.stream()
                .flatMap(worker -> worker.jobs.stream())
                .map(job -> (long) Source.idOf(job.payload()) << 32 | Source.numberOf(job.payload()))
                .toList();
    }

    static int count(List<Worker> workers) {
        return workers.stream().mapToInt(worker -> worker.jobs.size()).sum();
    }

    /** From now on it takes no time, and asks for all there is. */
    void hurry() {
        timePerJob = Duration.ZERO;
        requestUnbounded();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(Message job) {
        jobs.add(job);
        if (timePerJob.isZero()) {
            request(1);
        } else {
            world.after(timePerJob, () -> request(1));
        }
    }

    @Override
    protected void hookOnComplete() {
        ended.complete(null);
    }

    @Override
    protected void hookOnError(Throwable error) {
        ended.completeExceptionally(error);
    }
}
