/** A stream's messages on disk, in segment files, and the journal that makes changes durable. */
@NullMarked
package dev.weft.streams.log;

import org.jspecify.annotations.NullMarked;
