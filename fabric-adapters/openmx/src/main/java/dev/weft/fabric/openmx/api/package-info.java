/** Open-MX as a library, for talking to real nodes or to other JVMs. Start at {@link dev.weft.fabric.openmx.api.MxEndpoint}. */
@NullMarked
package dev.weft.fabric.openmx.api;

import org.jspecify.annotations.NullMarked;
