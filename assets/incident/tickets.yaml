slots:
  service: [ledger-api, cart-keeper, parcel-router, quill-search, tollgate-auth, beacon-notify, thumbnail-mill, invoice-press, stockroom-sync, harbor-gateway, tally-stream, profile-nest]
  region: [eu-west, eu-north, us-east, us-west, ap-south, ap-east, sa-east, ca-central]
  percent: ["3", "6", "9", "12", "17", "23", "31", "44"]
  high_percent: ["84", "87", "91", "93", "96", "98"]
  millis: ["850", "1200", "1750", "2300", "3100", "4800", "6500"]
  minutes: ["10", "15", "20", "25", "35", "40", "50"]
  time: ["01:40", "04:15", "07:55", "09:30", "11:05", "14:20", "17:45", "22:10"]
  version: [v1.18.2, v2.4.0, v2.31.5, v3.0.1, v4.7.3, v5.12.0]
  count: ["7", "12", "18", "26", "41", "63"]
  backlog: ["4,200", "11,000", "38,500", "72,000", "150,000"]
texts:
  - "{{ service }} in {{ region }} is returning 5xx on {{ percent }}% of requests, up from almost none an hour ago. [[Please take a look.|What changed?]]"
  - "[[ALERT|FIRING]]: p99 latency for {{ service }} has stayed above {{ millis }} ms for {{ minutes }} minutes. Region: {{ region }}. Threshold: 500 ms. Cause not yet known."
  - "We shipped {{ service }} {{ version }} at {{ time }} and the graphs have looked [[odd|jumpy]] ever since. Is the release to blame, or is it a coincidence?"
  - "Support has had {{ count }} complaints since {{ time }} about pages that [[hang|never finish loading]]. They all seem to involve {{ service }}. Can you confirm it from our side?"
  - "Memory on {{ service }} climbs to {{ high_percent }}%, drops, then climbs again roughly every {{ minutes }} minutes. [[Smells like a leak.|It looks like a sawtooth.]] When did that pattern start?"
  - "Please ignore the earlier page about {{ region }}, that one was [[a duplicate|a false alarm]]. The real trouble is {{ service }}, which is timing out on {{ percent }}% of calls."
  - "The queue feeding {{ service }} holds {{ backlog }} messages and is still growing. Producers look normal. Are the consumers in {{ region }} [[stuck|crashing]] or just slow?"
  - "{{ service }} pods have restarted {{ count }} times since {{ time }}. They pass the readiness check, then die [[within a minute|under the first real traffic]]. What do they say before exiting?"
  - "Handover from the [[night|weekend]] shift: {{ service }} had two short error bursts in {{ region }}, the last at {{ time }}. Both cleared unaided. Worth finding out why before peak traffic."
  - "System load on the {{ service }} hosts in {{ region }} has [[doubled|tripled]] and CPU sits at {{ high_percent }}%, although request volume is flat. Where is the extra work coming from?"
  - "A timeout override went out with {{ service }} {{ version }}, and calls now wait {{ millis }} ms before failing. Could you check whether the [[errors|retries]] began with that release?"
  - "[[hey|morning]], not sure this is anything, but {{ service }} feels really sluggish from {{ region }}. one request took {{ millis }} ms. just me or is something up?"
  - "Database connections for {{ service }} are at {{ high_percent }}% of the pool limit. We saw the same thing [[last month|in the spring]] shortly before an outage. Please assess the risk."
  - "Synthetic probe failed {{ count }} consecutive times. Target: {{ service }}. Location: {{ region }}. First failure: {{ time }} UTC. Last result: [[connection reset|TLS handshake timeout|HTTP 503]]. Other locations are passing."
  - "The canary for {{ service }} {{ version }} has been taking {{ percent }}% of traffic for {{ minutes }} minutes. Before we widen it, does anything look worse than on the stable build?"
  - "Cache hit rate on {{ service }} fell by {{ percent }} points around {{ time }}, and the backend is [[feeling it|starting to struggle]]. Nobody on the team remembers changing anything."
  - "A partner writes that their calls to {{ service }} have been rejected with [[429|401|403]] since {{ time }}, with no change at their end. I need a likely cause to send them."
  - "Disk usage on {{ service }} in {{ region }} reached {{ high_percent }}% [[overnight|this afternoon]]. It normally stays under half. I suspect a noisy error being written over and over; can you find it?"
  - "It's too quiet: traffic to {{ service }} is down {{ percent }}% in {{ region }} compared with [[yesterday|last week]], yet no alert has fired. Are we dropping requests somewhere?"
  - "We rolled {{ service }} back to {{ version }} about {{ minutes }} minutes ago. Has it fully recovered? I'd like a short summary for the [[status page|incident channel]] before closing this."
