//! What each program writes about a group, and what it means. The first row that matches a line counts.
//!
//! A row begins with plain text, which is looked for before its pattern is tried. `<name>` stands for a word that is
//! kept under that name. A row with several wordings for one event covers several releases.

use crate::history::entry::Event::{self, *};
use crate::history::entry::Reason::*;
use crate::history::entry::Writer;
use offsetlab_sim::config::Client;

type Phrases = &'static [(&'static str, Event)];

pub(super) const PROGRAMS: [(Writer, Phrases); 4] = [
    (Writer::Broker, BROKER),
    (Writer::Consumer(Client::Librdkafka), LIBRDKAFKA),
    (Writer::Consumer(Client::Java), JAVA),
    (Writer::Consumer(Client::Sarama), SARAMA),
];

#[rustfmt::skip]
const BROKER: Phrases = &[
    (r"Stabilized group <group> generation <generation>(?:.* with <size> members)?", Stabilized),
    (r"Group <group> with generation <generation> is now (?P<empty>empty)", Stabilized),
    (r"Preparing to rebalance group <group> .*reason: Adding new member <member>(?: with group instance ?id <instance>)?", Arrived),
    (r"Preparing to rebalance group <group> .*emoving member <member> on heartbeat expiration", Left(SessionExpired)),
    (r"Preparing to rebalance group <group> .*emoving member <member> on LeaveGroup(?P<reason>.*)", Left(Asked)),
    (r"Preparing to rebalance group <group> .*client reason: need to revoke partitions", SecondRound),
    (r"Preparing to rebalance group <group> .*client reason: (?:cached metadata|subscription) has changed", Resubscribed),
    (r"Preparing to rebalance group <group> ", Mention),
    (r"Pending dynamic member with id <member> joins group <group> ", Arrived),
    (r"Static member with groupInstanceId=<instance> .* joins group <group> .*Replacing previously mapped member <member>", Left(Replaced)),
    (r"Static member with groupInstanceId=<instance> .* joins group <group> .*Created a new member id <member>", Arrived),
    (r"with unknown member id joins group <group> .*Created a new member id <member> and request", Mention),
    (r"with unknown member id joins group <group> .*Created a new member id <member>", Arrived),
    (r"Assignment received from leader <member> for group <group> ", Mention),
    (r"Member <member> in group <group> has failed", Left(SessionExpired)),
    (r"Member <member> in group <group> has left", Left(Asked)),
    (r"Member\[group.instance.id <instance>, member.id <member>\] in group <group> has left", Left(Asked)),
    (r"Request memberId=<member> for static member with groupInstanceId=<instance> is fenced", Left(Fenced)),
    (r"Member MemberMetadata\(memberId=<member>, groupInstanceId=<instance>,.* has left group <group> (?P<reason>.*)", Left(Asked)),
    (r"Group <group> removed? (?:dynamic )?members who haven't [a-z ]+: (?P<members>.*)", Left(RebalanceTimeout)),
    (r"Group(?:Id)? <group>\] (?:Dynamic |Static )?[Mm]ember <member> (?:with instance id <instance> )?has left group(?P<reason>.*)", Left(Asked)),
    (r"GroupId <group>\] (?:Static m|M)ember <member> (?:with instance id <instance> )?joins the consumer group", Arrived),
    (r"GroupId <group>\] (?:Static [Mm]|M)ember <member> (?:with instance id <instance> )?(?:temporarily )?left the consumer group", Left(Asked)),
    (r"GroupId <group>\] Static member with instance id <instance> re-joins .*new member <member> to replace", Arrived),
    (r"GroupId <group>\] Member <member> fenced from the group because .*session expired", Left(SessionExpired)),
    (r"GroupId <group>\] Member <member> fenced from the group because .*failed to (?:transition.* within <limit>ms|join|sync)", Left(RebalanceTimeout)),
    (r"GroupId <group>\] Bumped group epoch to <generation>", Stabilized),
    (r"GroupId <group>\] Computed a new target assignment for epoch \d+ with '<assignor>'", Mention),
];

#[rustfmt::skip]
const JAVA: Phrases = &[
    (r"Successfully joined group with generation Generation\{generationId=<generation>, memberId='<member>', protocol='<assignor>'", Joined),
    (r"Successfully joined group (?:<group> )?with generation <generation>", Joined),
    (r"Member <member> with epoch \S+ transitioned from \w+ to JOINING", Arrived),
    (r"Member <member> with epoch <generation> transitioned from \w+ to STABLE", Joined),
    (r"Member <member> with epoch \S+ transitioned from \w+ to FENCED", Left(SessionExpired)),
    (r"Member <member> with epoch \S+ transitioned from LEAVING to UNSUBSCRIBED", Left(Closed)),
    (r"Member <member> with epoch \S+ transitioned from \w+ to STALE", Left(PollOverrun)),
    (r"newly assigned partitions:? (?P<partitions>.*)", Assigned),
    (r"Finished assignment for group at generation \d+: (?P<partitions>.*)", Mention),
    (r"Setting offset for partition (?P<partitions>\S+) to the committed offset (?:FetchPosition\{offset=)?<offset>", Positioned),
    (r"Member <member> sending LeaveGroup request to coordinator (?P<reason>.*)", Left(Asked)),
    (r"Sending LeaveGroup request to coordinator", Left(Asked)),
    (r"onsumer poll timeout has expired", Left(PollOverrun)),
    (r"Resetting generation .*pro-actively leaving", Left(Asked)),
    (r"App info kafka\.consumer for <closing> unregistered", Left(Closed)),
    (r"FENCED_INSTANCE_ID", Left(Fenced)),
    (r"FencedInstanceIdException", Left(Fenced)),
    (r"group.instance.id gets fenced", Left(Fenced)),
    (r"has been fenced by another instance", Left(Fenced)),
    (r"Attempt to heartbeat with (?:stale )?Generation.*memberId='<member>'.*UNKNOWN_MEMBER_ID", Left(SessionExpired)),
    (r"Attempt to heartbeat failed .*member id <member> is not valid", Left(SessionExpired)),
    (r"OffsetCommit failed with Generation.*memberId='<member>'.*not aware of this member", CommitRefused),
    (r"Offset commit failed on partition (?P<partitions>\S+) at offset <offset>: The coordinator is not aware", CommitRefused),
    (r"since the consumer is not part of an active group", CommitRefused),
    (r"since the group has already rebalanced", CommitRefused),
    (r"OffsetCommit failed with UNKNOWN_MEMBER_ID", CommitRefused),
    (r"Lost previously assigned partitions (?P<partitions>.*)", Resumed),
    (r"Subscribed to (?:topic|pattern)", Started),
    (r"Re-\)joining group", Resumed),
    (r"Request joining group due to: need to revoke", SecondRound),
    (r"Request joining group due to: (?:cached metadata|subscription) has changed", Resubscribed),
    (r"is unavailable or invalid due to cause: session timed out", SessionDoubted),
    (r"is unavailable or invalid", CoordinatorLost),
    (r"Discovered group coordinator", CoordinatorFound),
    (r"Cancelled in-flight (?:CONSUMER_GROUP_)?HEARTBEAT request .*since send: <elapsed>ms", CoordinatorSilent),
    (r"Cancelled in-flight API_VERSIONS request .*node (?:214748\d{4}|\+\d+) .*since send: <elapsed>ms", CoordinatorSilent),
    (r"Connection to node (?:214748\d{4}|\+\d+) .*could not be established", CoordinatorSilent),
    (r"Connection to node .*could not be established", BrokerSilent),
    (r"Consumer has been disconnected from the group coordinator for <elapsed>ms", CoordinatorSilent),
];

#[rustfmt::skip]
const LIBRDKAFKA: Phrases = &[
    (r"Application maximum poll interval \(<limit>ms\) exceeded by <elapsed>ms.*leaving group", Left(PollOverrun)),
    (r"Application maximum poll interval \(<limit>ms\) exceeded", Resumed),
    (r"Consumer group session timed out .*after <elapsed> ms without.*last error was Success", Left(SessionExpired)),
    (r"Consumer group session timed out .*after <elapsed> ms without", Left(Unreachable)),
    (r"Offset commit \(.* failed for .*Unknown member: (?P<partitions>[^\s@]+)@<offset>", CommitRefused),
    (r"JoinGroup response: GenerationId <generation>, Protocol <assignor>, .*my MemberId <member>,.*\(no error\)", Joined),
    (r#"Group "<group>" heartbeat error response .*Unknown member"#, Left(SessionExpired)),
    (r"GRPASSIGNMENT.*\]: +(?P<partitions>\S+ \[\d+\]) offset", Assigned),
    (r#"Group "<group>": current assignment no longer considered lost"#, Resumed),
    (r#"Group "<group>": subscribe to new"#, Started),
    (r#"Joining group "<group>""#, Mention),
    (r"Starting pending assigned partition (?P<partitions>\S+ \[\d+\]) at offset <offset>", Positioned),
    (r"Static consumer fenced by other consumer", Left(Fenced)),
    (r"Closing consumer$", Left(Closed)),
    (r"GroupCoordinator[/:].*(?:Connect to .* failed|Failed to resolve|[Tt]imed out)", CoordinatorSilent),
    (r"GroupCoordinator[/:].*Disconnected", Mention),
    (r"Connect to ipv.* failed", BrokerSilent),
];

#[rustfmt::skip]
const SARAMA: Phrases = &[
    (r"consumergroup/session/<member>/<generation> heartbeat loop stopped", HeartbeatsStopped),
    (r"consumergroup/session/<member>/<generation> released", Released),
    (r"consumergroup/<group> loop check partition number .*changed from", Resubscribed),
    (r"consumergroup/<group> loop check partition number goroutine will exit", SessionEnding),
    (r"consumer/broker/\d+ added subscription to (?P<partitions>\S+)", Assigned),
    (r"consumer/broker/\d+ closed dead subscription", SessionEnding),
    (r"client/coordinator coordinator for (?:consumergroup )?<group> is #", CoordinatorFound),
    (r"client/coordinator requesting coordinator for (?:consumergroup )?<group> from", Mention),
    (r"client/coordinator (?:request to broker .* failed|no available broker)", CoordinatorSilent),
    (r"The provided member is not known in the current generation", CommitRefused),
    (r"JoinGroup failed: group instance id .* has been fenced", Left(Fenced)),
    (r"Failed to connect to broker ", BrokerSilent),
    (r"client has run out of available brokers", ClusterSilent),
    (r"disconnecting due to error processing FetchRequest: .*timeout", BrokerSilent),
    (r"Closing Client$", Left(Closed)),
];
