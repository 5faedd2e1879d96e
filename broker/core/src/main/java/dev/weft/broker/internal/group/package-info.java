/** Queue groups and responders, across the mesh. */
@NullMarked
package dev.weft.broker.internal.group;

import org.jspecify.annotations.NullMarked;
