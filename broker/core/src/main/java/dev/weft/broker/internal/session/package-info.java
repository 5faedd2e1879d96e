/** What the endpoints that speak Weft's protocol share: a channel, and the queues into it. */
@NullMarked
package dev.weft.broker.internal.session;

import org.jspecify.annotations.NullMarked;
