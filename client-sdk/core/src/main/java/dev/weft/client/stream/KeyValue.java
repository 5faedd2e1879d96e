package dev.weft.client.stream;

import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A bucket of keys and their values. A key is written as a subject is, such as {@code users.42.name}, and patterns match keys. Each change
 * gives the new revision once it is on disk. Gets and changes are linearizable: each takes effect at one moment between its call and its
 * answer. Safe from any thread.
 */
public interface KeyValue {
    /** Sets the key's value. */
    Mono<Long> put(String key, byte[] value);

    /** Likewise. The value goes after this time, with no word to watchers, and the key's history goes now. */
    Mono<Long> put(String key, byte[] value, Duration ttl);

    /** The key's present value. It is empty if there is none. */
    Mono<KeyValueEntry> get(String key);

    /** Sets the value of a key that has none. Otherwise it fails with {@code WRONG_SEQUENCE}. */
    Mono<Long> create(String key, byte[] value);

    /** Likewise, with a value that goes after this time, as a lock's should. */
    Mono<Long> create(String key, byte[] value, Duration ttl);

    /** Sets the value if the key's latest change has this revision. Otherwise it fails with {@code WRONG_SEQUENCE}. */
    Mono<Long> compareAndSet(String key, long revision, byte[] value);

    /** Likewise, with a value that goes after this time. */
    Mono<Long> compareAndSet(String key, long revision, byte[] value, Duration ttl);

    /** Takes the key's value away. Its history stays, and watchers are told. */
    Mono<Long> delete(String key);

    /** Likewise, if the key's latest change has this revision. Otherwise it fails with {@code WRONG_SEQUENCE}. */
    Mono<Long> delete(String key, long revision);

    /** Takes the key's value and its history away. Watchers are told, and a day later nothing is left of it. */
    Mono<Long> purge(String key);

    /** The values and deletions that are kept of the key, the oldest first. */
    Flux<KeyValueEntry> history(String key);

    /** The keys that match and have a value. */
    Flux<String> keys(String pattern);

    /**
     * The latest change of each key that matches, and then each new one. A watcher that falls behind may miss a value that a later one has
     * replaced, or that has expired, but always ends up with the present ones.
     */
    Flux<KeyValueEntry> watch(String pattern);
}
