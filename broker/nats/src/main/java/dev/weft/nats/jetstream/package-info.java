/** JetStream's API, publishes and deliveries, on the streams that the SDK uses too. */
@NullMarked
package dev.weft.nats.jetstream;

import org.jspecify.annotations.NullMarked;
