/**
 * What a transport must offer to carry Weft. Start at {@link dev.weft.fabric.Fabric}; adapters are found through
 * {@link dev.weft.fabric.FabricProvider}.
 */
@NullMarked
package dev.weft.fabric;

import org.jspecify.annotations.NullMarked;
