/** The peers, and what each is known to have. */
@NullMarked
package dev.weft.broker.internal.mesh;

import org.jspecify.annotations.NullMarked;
