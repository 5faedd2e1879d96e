/** What the SDK and a store of durable streams both know: subjects, blocks of messages, and the records of their calls. */
@NullMarked
package dev.weft.protocol.stream;

import org.jspecify.annotations.NullMarked;
