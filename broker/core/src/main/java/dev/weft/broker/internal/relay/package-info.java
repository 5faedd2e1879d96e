/** Large payloads that reach several peers along a chain. */
@NullMarked
package dev.weft.broker.internal.relay;

import org.jspecify.annotations.NullMarked;
