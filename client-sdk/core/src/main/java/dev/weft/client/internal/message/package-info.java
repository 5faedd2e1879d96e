/** Subjects, headers and batches, as they are encoded. */
@NullMarked
package dev.weft.client.internal.message;

import org.jspecify.annotations.NullMarked;
