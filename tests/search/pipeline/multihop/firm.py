"""A firm whose facts are spread over documents, so that few questions are answered by one."""


def document(source, title, text, **more):
    return {"source": source, "title": title, "text": text, **more}


FIRM = [
    document("falcon", "Project Falcon", "Project Falcon builds the billing engine. It is led by Maria Chen."),
    document("heron", "Project Heron", "Project Heron builds the mobile client. It is led by Tomas Berg."),
    document("maria", "Maria Chen", "Maria Chen joined in 2015. She was born in Lisbon and plays the cello."),
    document("tomas", "Tomas Berg", "Tomas Berg joined in 2019. He was born in Uppsala and plays the drums."),
    document("priya", "Priya Nair", "Priya Nair joined in 2021. She was born in Kochi and plays the flute."),
    document("lisbon", "Lisbon", "Lisbon lies on the river Tagus and has 545,000 inhabitants."),
    document("uppsala", "Uppsala", "Uppsala lies on the river Fyris and has 177,000 inhabitants."),
    document("old", "Refunds", "Customers can ask for a refund within 30 days of purchase.", date="2023-03-01"),
    document("new", "Terms of sale", "A refund must be asked for within 14 days by customers.", date="2025-06-01"),
    document("canteen", "Canteen", "The canteen serves vegetarian lunches on weekdays."),
    document("parking", "Parking", "Bicycles are parked in the basement, next to the showers."),
]
BORN = "In which city was the person who leads Project Falcon born?"
REFUND = "How many days do customers have to ask for a refund?"
