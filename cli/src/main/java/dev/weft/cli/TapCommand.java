package dev.weft.cli;

import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "tap", description = "Watch like sub, but drop the oldest messages rather than slow a publisher.")
final class TapCommand implements Runnable {
    @Mixin
    private Watch watch = new Watch();

    @Override
    public void run() {
        watch.run(Subscribe.defaults().overflow(Overflow.DROP_OLDEST));
    }
}
