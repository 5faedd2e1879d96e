/** The subjects and the blocks of durable streams, which the SDK and the store both know. */
@NullMarked
package dev.weft.protocol.stream;

import org.jspecify.annotations.NullMarked;
