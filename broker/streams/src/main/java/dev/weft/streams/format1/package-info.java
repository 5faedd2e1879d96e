/** Reads what the first release has stored: data directories, the replicated log and backups. */
@NullMarked
package dev.weft.streams.format1;

import org.jspecify.annotations.NullMarked;
