/** Clients, their subscriptions, and their moves between brokers. */
@NullMarked
package dev.weft.broker.internal.client;

import org.jspecify.annotations.NullMarked;
