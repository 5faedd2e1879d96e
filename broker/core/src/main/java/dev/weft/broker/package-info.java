/** A broker to embed in any JVM. Start at {@link dev.weft.broker.Broker}. */
@NullMarked
package dev.weft.broker;

import org.jspecify.annotations.NullMarked;
