/** The way in: subscriptions, their credit, and delivery to subscribers. */
@NullMarked
package dev.weft.client.internal.subscribe;

import org.jspecify.annotations.NullMarked;
