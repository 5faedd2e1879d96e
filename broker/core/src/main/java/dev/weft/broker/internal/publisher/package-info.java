/** The numbers by which repeats and holes are known. */
@NullMarked
package dev.weft.broker.internal.publisher;

import org.jspecify.annotations.NullMarked;
