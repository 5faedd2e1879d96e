package dev.weft.system.services;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The role of a worker in a queue group. At its end the process writes the numbers of its jobs to {@code PID.jobs}. */
final class Jobs {
    private final Service service;
    private final AtomicLong total;
    private final Queue<String> done = new ConcurrentLinkedQueue<>();

    Jobs(Service service) {
        this.service = service;
        total = service.count("jobs");
    }

    /** Sleeps through each job. Counts them under the worker's name, and under {@code .busy} the time that they took. */
    void work(Weft weft, String subject, String worker, long millis) {
        AtomicLong count = service.count(worker);
        AtomicLong busyNs = service.count(worker + ".busy");
        Messages jobs = weft.subscribe(subject, Subscribe.group("workers"));
        jobs.subscribe(
                job -> {
                    long startNs = System.nanoTime();
                    long endNs = startNs + TimeUnit.MILLISECONDS.toNanos(millis);
                    while (endNs - System.nanoTime() > 0) {
                        LockSupport.parkNanos(endNs - System.nanoTime());
                    }
                    done.add(Long.toString(Stamp.of(job).number()));
                    busyNs.addAndGet(System.nanoTime() - startNs);
                    count.incrementAndGet();
                    total.incrementAndGet();
                },
                service::fail);
        jobs.active().block();
    }

    void close() throws IOException {
        Files.write(Path.of(ProcessHandle.current().pid() + ".jobs"), done);
    }
}
