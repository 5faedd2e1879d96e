/** What streams keep on disk. One thread uses all of it. Not for users. */
@NullMarked
package dev.weft.streams.storage;

import org.jspecify.annotations.NullMarked;
