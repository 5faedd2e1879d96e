package dev.weft.protocol;

import static dev.weft.protocol.RecordAppender.flag;

import dev.weft.protocol.sbe.AlarmEncoder;
import dev.weft.protocol.sbe.AskEncoder;
import dev.weft.protocol.sbe.BacklogEncoder;
import dev.weft.protocol.sbe.CapturedEncoder;
import dev.weft.protocol.sbe.CheckpointEncoder;
import dev.weft.protocol.sbe.ClaimsEncoder;
import dev.weft.protocol.sbe.ConfirmedEncoder;
import dev.weft.protocol.sbe.DepartureEncoder;
import dev.weft.protocol.sbe.DischargedEncoder;
import dev.weft.protocol.sbe.FenceEncoder;
import dev.weft.protocol.sbe.FloorEncoder;
import dev.weft.protocol.sbe.HostedEncoder;
import dev.weft.protocol.sbe.MeshedEncoder;
import dev.weft.protocol.sbe.MissingEncoder;
import dev.weft.protocol.sbe.MorePeersEncoder;
import dev.weft.protocol.sbe.ReceiptEncoder;
import dev.weft.protocol.sbe.ResumeEncoder;
import dev.weft.protocol.sbe.ResumedEncoder;
import dev.weft.protocol.sbe.RootsEncoder;
import dev.weft.protocol.sbe.SightingEncoder;
import dev.weft.protocol.sbe.SilentEncoder;
import dev.weft.protocol.sbe.SummaryEncoder;
import dev.weft.protocol.sbe.UnusedEncoder;
import dev.weft.protocol.sbe.VacancyEncoder;
import java.util.List;

/** Writes the records by which messages are confirmed and sent again, and by which losses are found. They are never refused. */
public final class RecoveryWriter {
    private static final int NUMBERS_PER_RECORD = 2000;

    private final RecordAppender out;

    // The records that a steady stream of messages causes have encoders that are used again.
    private final CheckpointEncoder checkpoint = new CheckpointEncoder();
    private final ConfirmedEncoder confirmed = new ConfirmedEncoder();
    private final FloorEncoder floor = new FloorEncoder();
    private final ReceiptEncoder receipt = new ReceiptEncoder();
    private final BacklogEncoder backlog = new BacklogEncoder();

    RecoveryWriter(RecordAppender out) {
        this.out = out;
    }

    public void resume(Resume resume) {
        out.write(out.begin(new ResumeEncoder())
                .publisher(resume.publisher())
                .epoch(resume.epoch())
                .floor(resume.floor())
                .ceiling(resume.ceiling())
                .ageNs(resume.ageNs())
                .formerBroker(resume.formerBroker())
                .resubscriptions(resume.resubscriptions()));
    }

    public void resumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        ResumedEncoder resumed = out.begin(new ResumedEncoder())
                .publisherId(publisherId)
                .epoch(epoch)
                .knewFormer(flag(knewFormer));
        ResumedEncoder.PeersEncoder rows = resumed.peersCount(peers.size());
        peers.forEach(peer -> rows.next().value(peer));
        out.write(resumed);
    }

    public void checkpoint(long token, long lowestKept, boolean idle) {
        out.write(out.begin(checkpoint).token(token).floor(lowestKept).idle(flag(idle)));
    }

    public void confirmed(long token) {
        out.write(out.begin(confirmed).token(token));
    }

    public void floor(long publisherId, long lowestKept) {
        out.write(out.begin(floor).publisherId(publisherId).floor(lowestKept));
    }

    public void receipt(long token, boolean answer) {
        out.write(out.begin(receipt).token(token).answer(flag(answer)));
    }

    public void claims(long publisherId, long groupId, List<Long> numbers) {
        for (int at = 0; at < numbers.size(); at += NUMBERS_PER_RECORD) {
            List<Long> part = numbers.subList(at, Math.min(numbers.size(), at + NUMBERS_PER_RECORD));
            ClaimsEncoder claims =
                    out.begin(new ClaimsEncoder()).publisherId(publisherId).groupId(groupId);
            ClaimsEncoder.NumbersEncoder rows = claims.numbersCount(part.size());
            part.forEach(number -> rows.next().value(number));
            out.write(claims);
        }
    }

    public void hosted(long publisherId, long groupId, long incarnation) {
        out.write(out.begin(new HostedEncoder())
                .publisherId(publisherId)
                .groupId(groupId)
                .incarnation(incarnation));
    }

    public void departure(long publisherId, boolean lossy, boolean unstored, long ageNs) {
        out.write(out.begin(new DepartureEncoder())
                .publisherId(publisherId)
                .lossy(flag(lossy))
                .unstored(flag(unstored))
                .ageNs(ageNs));
    }

    public void ask(long groupId, byte[] pattern) {
        out.write(out.begin(new AskEncoder()).groupId(groupId).putPattern(pattern, 0, pattern.length));
    }

    public void missing(long groupId, long ageNs, byte[] pattern) {
        out.write(out.begin(new MissingEncoder()).groupId(groupId).ageNs(ageNs).putPattern(pattern, 0, pattern.length));
    }

    public void sighting(long incarnation, long ageNs) {
        out.write(out.begin(new SightingEncoder()).incarnation(incarnation).ageNs(ageNs));
    }

    public void discharged(long incarnation) {
        out.write(out.begin(new DischargedEncoder()).incarnation(incarnation));
    }

    public void fence() {
        out.write(out.begin(new FenceEncoder()));
    }

    public void meshed() {
        out.write(out.begin(new MeshedEncoder()));
    }

    public void backlog(long groupId, long publisherId, boolean present) {
        out.write(out.begin(backlog).groupId(groupId).publisherId(publisherId).present(flag(present)));
    }

    public void vacancy(long leftNs, Terms terms) {
        out.write(out.begin(new VacancyEncoder())
                .leftNs(leftNs)
                .policy(terms.policy())
                .putPattern(terms.pattern(), 0, terms.pattern().length)
                .putGroup(terms.group(), 0, terms.group().length));
    }

    public void silent(long clientId) {
        out.write(out.begin(new SilentEncoder()).clientId(clientId));
    }

    public void captured(long streamId, List<String> patterns) {
        out.write(out.begin(new CapturedEncoder()).streamId(streamId).patterns(String.join(" ", patterns)));
    }

    public void summary(long alarms, long streams, int peers, byte[] addresses) {
        out.write(out.begin(new SummaryEncoder())
                .alarms(alarms)
                .streams(streams)
                .peers(peers)
                .putAddresses(addresses, 0, addresses.length));
    }

    public void alarm(long number) {
        out.write(out.begin(new AlarmEncoder()).number(number));
    }

    public void roots(long bits) {
        out.write(out.begin(new RootsEncoder()).bits(bits));
    }

    public void unused(boolean on) {
        out.write(out.begin(new UnusedEncoder()).on(flag(on)));
    }

    public void morePeers() {
        out.write(out.begin(new MorePeersEncoder()));
    }
}
