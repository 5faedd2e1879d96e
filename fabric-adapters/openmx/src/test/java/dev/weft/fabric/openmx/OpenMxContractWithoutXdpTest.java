package dev.weft.fabric.openmx;

import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(WithoutXdp.class)
class OpenMxContractWithoutXdpTest extends OpenMxContractTest {}
