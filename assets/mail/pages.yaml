- url: https://venues.example/glasshouse
  text: "The Glasshouse seats 80 and costs 650 euros a day. Review: bright rooms and helpful staff."
- url: https://shop.example/chairs
  text: "The Arc chair costs 210 euros. Review: comfortable, but the armrests wobble."
- url: https://rail.example/status
  text: Trains to the airport run every 20 minutes today.
